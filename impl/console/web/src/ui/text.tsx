import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { silentSince } from "../api";
import { ago, duration, words } from "../format";
import { pretty } from "../json";
import { Store, useStore } from "../store";

const tones = {
  good: "succeeded responded delivered approved accepted ready active added",
  busy: "running received classifying writing requested routed",
  warn: "paused pause_requested cancel_requested waiting pending high held",
  bad: "failed interrupted timed_out refused denied expired urgent not_ready deleted",
};

export const toneOf = (status: string) => Object.entries(tones).find(([, all]) => all.split(" ").includes(status))?.[0] ?? "plain";

const plainNames: Record<string, string> = { pause_requested: "pausing", cancel_requested: "canceling", requested: "running" };

/** A status in the user's words. */
export const statusName = (status: string) => plainNames[status] ?? words(status);

/** A status. While the server is silent, nobody knows whether something still runs. */
export function Badge({ of, says = statusName(of) }: { of: string; says?: string }) {
  const unknown = useStore(silentSince) && ["running", "queued", "writing", "requested"].includes(of);
  return <span class={`badge ${unknown ? "plain" : toneOf(of)}`}>{unknown ? `last seen ${says}` : says}</span>;
}

const seconds = new Store(0);
setInterval(() => seconds.set(seconds.get() + 1), 1000);

function useNow() {
  useStore(seconds);
  return Date.now();
}

export function Time({ at }: { at: string | number }) {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {ago(date, useNow())}
    </time>
  );
}

/** How long something has been under way. It stops counting when the server stops answering. */
export function Elapsed({ since }: { since: string }) {
  const now = useNow();
  return <>{duration(Math.max(0, (silentSince.get() ?? now) - Date.parse(since)))}</>;
}

/** What a model or a sender wrote, exactly as it was written. */
export const Prose = ({ text }: { text: string }) => (
  <div class="prose" dir="auto">
    {text}
  </div>
);

/** Text to paste somewhere. A command's lines scroll, since a wrapped one reads as two. */
export function Code({ text, command }: { text: string; command?: boolean }) {
  const [copied, setCopied] = useState<string>();
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div class={command ? "code command" : "code"}>
      <pre tabIndex={0}>{text}</pre>
      {isSecureContext && (
        <button type="button" class="quiet" aria-label={copied === text ? "Copied" : "Copy"} onClick={copy}>
          {copied === text ? <Check /> : <Copy />}
        </button>
      )}
    </div>
  );
}

export const Json = ({ of }: { of: unknown }) => <Code text={typeof of === "string" ? of : pretty(of)} />;
