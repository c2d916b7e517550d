import type { Schema } from "../api";
import { type Exchange, historyOf, useChat, useKeptText } from "../chat";
import { useStatus } from "../data";
import { curl } from "../format";
import { streamChat } from "../stream";
import { ChatCard, NewChat } from "../ui/chat";
import { Select, TextArea } from "../ui/inputs";
import { Card, Empty, Page } from "../ui/layout";
import { Code } from "../ui/text";
import { preferred } from "./overview";

export function PlaygroundPage() {
  const status = useStatus().data;
  const profiles = status?.inferenceProfiles ?? [];
  const [chosen, choose] = useKeptText("playground.profile");
  const [system, setSystem] = useKeptText("playground.system");
  const [typed] = useKeptText("playground");
  const profile = chosen || preferred(profiles);

  const request = (earlier: Exchange[], question: string): Schema["ChatRequest"] => ({
    model: `bridge/${profile}`,
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      ...(system.trim() ? [{ role: "system", content: system } as const] : []),
      ...historyOf(earlier),
      { role: "user", content: question },
    ],
  });
  const chat = useChat("playground", ({ question, key }, earlier, stop, update) =>
    streamChat(request(earlier, question), key, stop, (answer) => update({ answer })),
  );

  const last = typed.trim() ? undefined : chat.exchanges.at(-1);
  const shown = last ? request(chat.exchanges.slice(0, -1), last.question) : request(chat.exchanges, typed || "Hello");
  return (
    <Page title="Playground" tools={<NewChat chat={chat} />}>
      <div class="beside">
        <ChatCard chat={chat} profile={profile} label="Message" empty={<Empty title={`Say something to bridge/${profile}.`} />} />
        <div class="stack">
          <Card title="Setup">
            <Select label="Profile" value={profile} options={profiles} onText={choose} />
            <TextArea label="System prompt" value={system} onText={setSystem} />
          </Card>
          <Card title="As curl">
            <Code command text={curl("/v1/chat/completions", shown, status?.configuration?.dataDir)} />
          </Card>
        </div>
      </div>
    </Page>
  );
}
