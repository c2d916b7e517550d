import { HumanMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { animal, model, picture, prompts, report, weigh } from "./scenario.ts";

const chat = new ChatOpenAI({ model });

const hello = await chat.invoke(prompts.chat);
const again = await chat.invoke([new HumanMessage(prompts.chat), hello, new HumanMessage(prompts.again)]);
const stream = (await Array.fromAsync(await chat.stream(prompts.stream))).map((chunk) => chunk.text).filter(Boolean);

const scales = tool(weigh.run, { name: weigh.name, description: weigh.description, schema: weigh.input });
const equipped = chat.bindTools([scales]);
const calling = (await Array.fromAsync(await equipped.stream(prompts.tools))).reduce((whole, chunk) => whole.concat(chunk));
const results = await Promise.all((calling.tool_calls ?? []).map((call) => scales.invoke(call)));
const tools = await equipped.invoke([new HumanMessage(prompts.tools), calling, ...results]);

const typed = await chat.withStructuredOutput(animal).invoke(prompts.typed);
const content = [
  { type: "text", text: prompts.image },
  { type: "image_url", image_url: { url: picture } },
];
const image = await chat.invoke([new HumanMessage({ content })]);

report({ chat: hello.text, again: again.text, stream, tools: tools.text, typed, image: image.text });
