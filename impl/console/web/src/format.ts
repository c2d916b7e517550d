const compactNumber = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const relativeTime = new Intl.RelativeTimeFormat(undefined, { style: "narrow" });

export const count = (n: number) => (n < 10_000 ? n.toLocaleString() : compactNumber.format(n));

export const percent = (fraction: number) => `${Math.round(fraction * 100)}%`;

export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** A word of the API, such as timed_out, for people. */
export const words = (word: string) => word.replaceAll("_", " ");

export function duration(ms: number) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 3_600_000) return `${Math.round(ms / 60_000)} min`;
  return `${(ms / 3_600_000).toFixed(1)} h`;
}

export const between = (start: string, end: string) => duration(Date.parse(end) - Date.parse(start));

export function ago(at: Date) {
  const minutes = (at.getTime() - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return minutes > 0.1 ? "in a moment" : "just now";
  if (Math.abs(minutes) < 60) return relativeTime.format(Math.trunc(minutes), "minute");
  if (Math.abs(minutes) < 1440) return relativeTime.format(Math.trunc(minutes / 60), "hour");
  if (Math.abs(minutes) < 10_080) return relativeTime.format(Math.trunc(minutes / 1440), "day");
  return at.toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** A command that posts JSON to this server. The token is left to a variable. */
export function curl(path: string, body: unknown, token = "$SWITCHBOARD_TOKEN") {
  const quoted = `'${JSON.stringify(body).replaceAll("'", `'\\''`)}'`;
  return `curl -N ${location.origin}${path} \\\n  -H "Authorization: Bearer ${token}" \\\n  -H "Content-Type: application/json" \\\n  -d ${quoted}`;
}
