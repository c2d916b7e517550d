const compactNumber = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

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

export function bytes(size: number) {
  if (size < 1 << 20) return `${Math.ceil(size / 1024)} KiB`;
  return `${Number((size / (1 << 20)).toFixed(1))} MiB`;
}

export const between = (start: string, end: string) => duration(Date.parse(end) - Date.parse(start));

/** How far a time is from now. Within a day it gives hours and minutes, since people plan by when a quota resets. */
export function ago(at: Date, now: number) {
  const ahead = at.getTime() - now;
  const minutes = Math.round(Math.abs(ahead) / 60_000);
  if (minutes >= 7 * 1440) return at.toLocaleDateString(undefined, { dateStyle: "medium" });
  if (Math.abs(ahead) < 60_000) return ahead > 2000 ? `in ${Math.round(ahead / 1000)} s` : "just now";
  return ahead > 0 ? `in ${span(minutes)}` : `${span(minutes)} ago`;
}

function span(minutes: number) {
  if (minutes >= 1440) return plural(Math.round(minutes / 1440), "day");
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours && `${hours} h`, rest && `${rest} min`].filter(Boolean).join(" ");
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The start of a text, in quotation marks. */
export const quoted = (text: string) => `“${text.length > 60 ? `${text.slice(0, 60)}…` : text}”`;

const forShell = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A command that posts JSON to this server. It reads the token from a variable or, for the owner, from the data folder. */
export function curl(path: string, body: unknown, dataFolder?: string) {
  const token = dataFolder
    ? `\${SWITCHBOARD_TOKEN:-$(cat ${forShell(`${dataFolder}/owner.token`)})}`
    : "${SWITCHBOARD_TOKEN:?set it to your token}";
  return [
    `curl -N ${location.origin}${path}`,
    `-H "Authorization: Bearer ${token}"`,
    `-H "Content-Type: application/json"`,
    `-d ${forShell(JSON.stringify(body))}`,
  ].join(" \\\n  ");
}
