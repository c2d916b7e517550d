import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { ago, words } from "../format";
import { pretty } from "../json";

const tones = {
  good: "succeeded responded delivered approved accepted ready active",
  busy: "running received classifying writing requested routed",
  warn: "paused pause_requested cancel_requested waiting pending high held",
  bad: "failed interrupted timed_out refused urgent not_ready",
};

export const toneOf = (status: string) => Object.entries(tones).find(([, all]) => all.split(" ").includes(status))?.[0] ?? "plain";

export const Badge = ({ of }: { of: string }) => <span class={`badge ${toneOf(of)}`}>{words(of)}</span>;

export function Time({ at }: { at: string | number }) {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {ago(date)}
    </time>
  );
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
