import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Link } from "wouter-preact";
import { type Chat, type Exchange, useKeptText } from "../chat";
import { plural } from "../format";
import { Disclosure, Problem } from "./layout";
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

interface ChatProps {
  chat: Chat;
  profile: string;
  label: string;
  empty: ComponentChildren;
}

/** A conversation, and the box for its next message. */
export function ChatCard({ chat, profile, label, empty }: ChatProps) {
  const [text, setText] = useKeptText(chat.name);
  const last = chat.exchanges.at(-1);

  function submit(event: Event) {
    event.preventDefault();
    if (chat.busy || !text.trim()) return;
    setText("");
    chat.send(text, profile);
  }

  return (
    <div class="card chat">
      <Transcript>
        {last ? chat.exchanges.map((exchange) => <Exchanged exchange={exchange} writing={chat.busy && exchange === last} />) : empty}
        {last?.problem && !chat.busy && (
          <div class="row">
            <button onClick={() => chat.retry(profile)}>Try again</button>
            <button onClick={() => setText([last.question, text].filter(Boolean).join("\n"))}>Edit the question</button>
          </div>
        )}
      </Transcript>
      <form class="composer row" onSubmit={submit}>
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
        {chat.busy && (
          <button type="button" onClick={chat.stop}>
            Stop
          </button>
        )}
        <button class="primary" aria-disabled={chat.busy}>
          Send
        </button>
      </form>
    </div>
  );
}

export function NewChat({ chat }: { chat: Chat }) {
  return (
    <button disabled={chat.busy || !chat.exchanges.length} onClick={() => confirm("Drop this conversation?") && chat.clear()}>
      New chat
    </button>
  );
}

function Exchanged({ exchange: { question, profile, answer, steps = [], problem }, writing }: { exchange: Exchange; writing: boolean }) {
  const head = (
    <>
      bridge/{profile} {answer?.usage && `· ${plural(answer.usage.total_tokens, "token")}`}
      {answer?.jobID && <Link href={`/jobs/${answer.jobID}`}>job</Link>}
    </>
  );
  return (
    <>
      <Bubble mine head="You" text={question} />
      <Bubble head={head}>
        <Lookups steps={steps} />
        {answer?.reasoning && (
          <Disclosure summary="Reasoning">
            <Prose text={answer.reasoning} />
          </Disclosure>
        )}
        <Prose text={answer?.text || (writing ? "…" : "")} />
        {!writing && <Problem error={problem} />}
      </Bubble>
    </>
  );
}

/** How the result of a function call that failed begins. */
export const failurePrefix = "Error: ";

function Lookups({ steps }: { steps: NonNullable<Exchange["steps"]> }) {
  const calls = steps.flatMap((step) => step.tool_calls ?? []);
  return calls.map(({ id, function: call }) => {
    const result = String(steps.find((step) => step.tool_call_id === id)?.content);
    const failure = result.startsWith(failurePrefix) && result.slice(failurePrefix.length);
    return (
      <small key={id}>
        {failure ? "Could not look up" : "Looked up"} <code>{`${call.name} ${call.arguments}`}</code> {failure}
      </small>
    );
  });
}

/** A chat's bubbles. It follows a growing answer, unless the reader has scrolled back. */
function Transcript({ children }: { children: ComponentChildren }) {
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
