import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import { animal, model, picture, prompts, report, weigh } from "./scenario.ts";

const client = new Anthropic();
const asking = <Content>(content: Content) => ({ model, max_tokens: 1024, messages: [{ role: "user" as const, content }] });
const text = (message: Anthropic.Message | Anthropic.Beta.BetaMessage) => message.content.map((block) => (block.type === "text" ? block.text : "")).join("");

const hello = await client.messages.create(asking(prompts.chat));
const again = await client.messages.create({
  ...asking(""),
  messages: [
    { role: "user", content: prompts.chat },
    { role: "assistant", content: hello.content },
    { role: "user", content: prompts.again },
  ],
});

const stream: string[] = [];
await client.messages
  .stream(asking(prompts.stream))
  .on("text", (piece) => stream.push(piece))
  .finalMessage();

const scales = betaZodTool({ name: weigh.name, description: weigh.description, inputSchema: weigh.input, run: weigh.run });
const tools = await client.beta.messages.toolRunner({ ...asking(prompts.tools), tools: [scales], stream: true }).runUntilDone();
const typed = await client.messages.parse({ ...asking(prompts.typed), output_config: { format: zodOutputFormat(animal) } });
const image = await client.messages.create(
  asking<Anthropic.ContentBlockParam[]>([
    { type: "text", text: prompts.image },
    { type: "image", source: { type: "base64", media_type: "image/png", data: picture.split(",")[1] } },
  ]),
);

report({ chat: text(hello), again: text(again), stream, tools: text(tools), typed: typed.parsed_output, image: text(image) });
