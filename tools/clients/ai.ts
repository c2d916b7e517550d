import { openai } from "@ai-sdk/openai";
import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import { animal, model as name, picture, prompts, report, weigh } from "./scenario.ts";

const model = openai(name);

const hello = await generateText({ model, prompt: prompts.chat });
const again = await generateText({
  model,
  messages: [{ role: "user", content: prompts.chat }, ...hello.response.messages, { role: "user", content: prompts.again }],
});
const stream = await Array.fromAsync(streamText({ model, prompt: prompts.stream }).textStream);
const tools = await streamText({
  model,
  prompt: prompts.tools,
  tools: { [weigh.name]: tool({ description: weigh.description, inputSchema: weigh.input, execute: weigh.run }) },
  stopWhen: stepCountIs(3),
}).text;
const typed = await generateText({ model, prompt: prompts.typed, output: Output.object({ schema: animal }) });
const image = await generateText({
  model,
  messages: [
    {
      role: "user",
      content: [
        { type: "text", text: prompts.image },
        { type: "file", data: picture, mediaType: "image/png" },
      ],
    },
  ],
});

report({ chat: hello.text, again: again.text, stream, tools, typed: typed.output, image: image.text });
