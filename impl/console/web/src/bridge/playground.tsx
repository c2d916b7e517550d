import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Schema } from "../api";
import { useStatus } from "../data";
import { curl, plural } from "../format";
import { type Answer, streamChat } from "../stream";
import { Bubble, Composer, Transcript } from "../ui/chat";
import { Select, TextArea } from "../ui/form";
import { Card, Disclosure, Empty, Page } from "../ui/layout";
import { Code, Prose } from "../ui/text";
import { preferred } from "./overview";

interface Exchange {
  question: string;
  model: string;
  answer?: Answer;
}

export function PlaygroundPage() {
  const profiles = useStatus().data?.profiles ?? [];
  const [chosen, choose] = useState<string>();
  const [system, setSystem] = useState("");
  const [text, setText] = useState("");
  const [exchanges, setExchanges] = useState<Exchange[]>([]);
  const [chat, setChat] = useState(0);
  const profile = chosen ?? preferred(profiles);
  const model = `bridge/${profile}`;

  const request = (before: Exchange[], question: string): Schema["ChatRequest"] => ({
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      ...(system.trim() ? [{ role: "system", content: system } as const] : []),
      ...before.flatMap(({ question, answer }): Schema["ChatMessage"][] =>
        answer?.text
          ? [
              { role: "user", content: question },
              { role: "assistant", content: answer.text },
            ]
          : [],
      ),
      { role: "user", content: question },
    ],
  });

  async function send(question: string, stop: AbortSignal) {
    const show = (answer?: Answer) => setExchanges([...exchanges, { question, model, answer }]);
    show();
    await streamChat(request(exchanges, question), stop, show).catch((error) => {
      if (!stop.aborted) setExchanges(exchanges);
      throw error;
    });
  }

  const restart = () => {
    setChat(chat + 1);
    setExchanges([]);
  };
  const last = text.trim() ? undefined : exchanges.at(-1);
  return (
    <Page title="Playground" tools={<button onClick={restart}>New chat</button>}>
      <div class="beside">
        <div class="card chat">
          <Transcript>
            {exchanges.length ? exchanges.map((exchange) => <Exchanged {...exchange} />) : <Empty title={`Say something to ${model}.`} />}
          </Transcript>
          <Composer key={chat} label="Message" {...{ text, setText, send }} />
        </div>
        <div class="stack">
          <Card title="Setup">
            <Select label="Profile" value={profile} options={profiles} onChoose={choose} />
            <TextArea label="System prompt" value={system} onInput={(event) => setSystem(event.currentTarget.value)} />
          </Card>
          <Card title="As curl">
            <Code
              command
              text={curl(
                "/v1/chat/completions",
                last ? request(exchanges.slice(0, -1), last.question) : request(exchanges, text || "Hello"),
              )}
            />
          </Card>
        </div>
      </div>
    </Page>
  );
}

function Exchanged({ question, model, answer }: Exchange) {
  const head = (
    <>
      {model} {answer?.usage && `· ${plural(answer.usage.total_tokens, "token")}`}
      {answer?.jobID && <Link href={`/jobs/${answer.jobID}`}>job</Link>}
    </>
  );
  return (
    <>
      <Bubble mine head="You" text={question} />
      <Bubble head={head}>
        {answer?.reasoning && (
          <Disclosure summary="Reasoning">
            <Prose text={answer.reasoning} />
          </Disclosure>
        )}
        <Prose text={answer?.text || "…"} />
      </Bubble>
    </>
  );
}
