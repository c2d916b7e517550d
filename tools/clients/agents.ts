import { Agent, run, setTracingDisabled, tool, user } from "@openai/agents";
import { animal, model, picture, prompts, report, weigh } from "./scenario.ts";

setTracingDisabled(true); // traces go to OpenAI's own service

const settings = { name: "helper", instructions: "Be brief.", model };
const agent = new Agent(settings);

const hello = await run(agent, prompts.chat);
const again = await run(agent, [...hello.history, user(prompts.again)]);
const stream = await Array.fromAsync((await run(agent, prompts.stream, { stream: true })).toTextStream());

const scales = tool({ name: weigh.name, description: weigh.description, parameters: weigh.input, execute: weigh.run });
const tools = await run(new Agent({ ...settings, tools: [scales] }), prompts.tools, { stream: true });
await tools.completed;

const typed = await run(new Agent({ ...settings, outputType: animal }), prompts.typed);
const image = await run(agent, [
  user([
    { type: "input_text", text: prompts.image },
    { type: "input_image", image: picture },
  ]),
]);

report({ chat: hello.finalOutput, again: again.finalOutput, stream, tools: tools.finalOutput, typed: typed.finalOutput, image: image.finalOutput });
