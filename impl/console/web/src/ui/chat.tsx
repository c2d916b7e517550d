import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Problem } from "./layout";
import { Prose } from "./text";

export function Bubble({
  mine,
  head,
  text,
  children,
}: {
  mine?: boolean;
  head: ComponentChildren;
  text?: string | null;
  children?: ComponentChildren;
}) {
  return (
    <article class={mine ? "bubble mine" : "bubble"}>
      <div class="row muted">{head}</div>
      {text && <Prose text={text} />}
      {children}
    </article>
  );
}

interface ComposerProps {
  label: string;
  text: string;
  setText: (text: string) => void;
  /** Has the model answer. If that fails, the text returns to the box. */
  send: (text: string, stop: AbortSignal) => Promise<void>;
}

/** The box of a chat. Stopping, or leaving the page, hangs up and so cancels the job. */
export function Composer({ label, text, setText, send }: ComposerProps) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const call = useRef<AbortController>();
  useEffect(() => () => call.current?.abort(), []);

  async function submit(event: Event) {
    event.preventDefault();
    if (busy || !text.trim()) return;
    const { signal } = (call.current = new AbortController());
    setBusy(true);
    setError(undefined);
    setText("");
    try {
      await send(text, signal);
    } catch (failure) {
      if (!signal.aborted) {
        setError(failure as Error);
        setText(text);
      }
    }
    setBusy(false);
  }

  return (
    <form class="composer stack" onSubmit={submit}>
      <Problem error={error} />
      <div class="row">
        <textarea
          aria-label={label}
          placeholder={label}
          title="Enter sends. Shift and Enter start a new line."
          dir="auto"
          rows={2}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)}
        />
        <button type="button" class={busy ? undefined : "primary"} onClick={busy ? () => call.current?.abort() : submit}>
          {busy ? "Stop" : "Send"}
        </button>
      </div>
    </form>
  );
}

/** A chat's bubbles. It follows a growing answer, unless the reader has scrolled back. */
export function Transcript({ children }: { children: ComponentChildren }) {
  const [box, following] = [useRef<HTMLDivElement>(null), useRef(true)];
  useEffect(() => void (following.current && box.current?.scrollTo(0, box.current.scrollHeight)));
  return (
    <div
      ref={box}
      class="transcript stack"
      role="log"
      aria-label="Conversation"
      tabIndex={0}
      onScroll={({ currentTarget: at }) => (following.current = at.scrollHeight - at.scrollTop - at.clientHeight < 60)}
    >
      {children}
    </div>
  );
}
