import OpenAI from "openai";
import { zodFunction, zodResponseFormat } from "openai/helpers/zod";
import { animal, model, picture, prompts, report, weigh } from "./scenario.ts";

const completions = new OpenAI().chat.completions;
const user = (content: OpenAI.ChatCompletionUserMessageParam["content"]) => ({ role: "user" as const, content });
const ask = async (...messages: OpenAI.ChatCompletionMessageParam[]) => (await completions.create({ model, messages })).choices[0].message;

const hello = await ask(user(prompts.chat));
const again = await ask(user(prompts.chat), hello, user(prompts.again));

const stream: string[] = [];
await completions
  .stream({ model, messages: [user(prompts.stream)] })
  .on("content", (piece) => stream.push(piece))
  .finalChatCompletion();

const tool = zodFunction({ name: weigh.name, description: weigh.description, parameters: weigh.input, function: weigh.run });
const tools = await completions.runTools({ model, stream: true, messages: [user(prompts.tools)], tools: [tool] }).finalContent();
const typed = await completions.parse({ model, messages: [user(prompts.typed)], response_format: zodResponseFormat(animal, "animal") });
const image = await ask(
  user([
    { type: "text", text: prompts.image },
    { type: "image_url", image_url: { url: picture } },
  ]),
);

report({ chat: hello.content, again: again.content, stream, tools, typed: typed.choices[0].message.parsed, image: image.content });
