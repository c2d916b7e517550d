import OpenAI from "openai";
import { zodResponsesFunction, zodTextFormat } from "openai/helpers/zod";
import { animal, model, picture, prompts, report, weigh } from "./scenario.ts";

const { responses } = new OpenAI();

const hello = await responses.create({ model, input: prompts.chat });
const again = await responses.create({ model, input: prompts.again, previous_response_id: hello.id });

const stream: string[] = [];
await responses
  .stream({ model, input: prompts.stream })
  .on("response.output_text.delta", (event) => stream.push(event.delta))
  .finalResponse();

const tools = [zodResponsesFunction({ name: weigh.name, description: weigh.description, parameters: weigh.input })];
const calling = await responses.stream({ model, input: prompts.tools, tools }).finalResponse();
const results = calling.output
  .filter((item) => item.type === "function_call")
  .map((call) => ({ type: "function_call_output" as const, call_id: call.call_id, output: weigh.run(weigh.input.parse(call.parsed_arguments)) }));
const weighed = await responses.create({ model, input: results, tools, previous_response_id: calling.id });

const typed = await responses.parse({ model, input: prompts.typed, text: { format: zodTextFormat(animal, "animal") } });
const content: OpenAI.Responses.ResponseInputContent[] = [
  { type: "input_text", text: prompts.image },
  { type: "input_image", image_url: picture, detail: "auto" },
];
const image = await responses.create({ model, input: [{ role: "user", content }] });

report({ chat: hello.output_text, again: again.output_text, stream, tools: weighed.output_text, typed: typed.output_parsed, image: image.output_text });
