import { createParser } from "eventsource-parser";
import { api, noAnswer, ok, Refusal, type Schema } from "./api";

/** Calls back with the data of each server-sent event. EventSource itself cannot send a token. */
export async function readEvents(body: ReadableStream<Uint8Array> | null, onData: (data: string) => void) {
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  const [reader, decoder] = [body!.getReader(), new TextDecoder()];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    parser.feed(decoder.decode(read.value, { stream: true }));
  }
}

export interface Answer {
  text: string;
  reasoning: string;
  calls: Schema["ChatToolCall"][];
  jobID: string | null;
  usage?: Schema["Usage"];
}

/** Streams a completion, and shows the answer so far at every piece. */
export async function streamChat(request: Schema["ChatRequest"], key: string, signal: AbortSignal, show: (answer: Answer) => void) {
  const params = { header: { "Idempotency-Key": key } };
  const call = api.POST("/v1/chat/completions", { params, body: { ...request, stream: true }, parseAs: "stream", signal });
  const body = await ok(call);
  const answer: Answer = { text: "", reasoning: "", calls: [], jobID: (await call).response.headers.get("X-Bridge-Job-Id") };
  show({ ...answer });
  let whole = false;
  await readEvents(body, (data) => {
    if ((whole = data === "[DONE]")) return;
    const chunk: Schema["ChatCompletionChunk"] | Schema["Error"] = JSON.parse(data);
    if ("error" in chunk) throw new Refusal(chunk.error.message, 500, chunk.error.code);
    const delta = chunk.choices[0]?.delta;
    answer.text += delta?.content ?? "";
    answer.reasoning += delta?.reasoning_content ?? "";
    answer.usage ??= chunk.usage;
    for (const { index, id = "", function: piece } of delta?.tool_calls ?? []) {
      answer.calls[index] ??= { id, type: "function", function: { name: piece.name ?? "", arguments: "" } };
      answer.calls[index].function.arguments += piece.arguments;
    }
    show({ ...answer });
  }).catch((error) => Promise.reject(error instanceof TypeError ? noAnswer() : error));
  if (!whole) throw noAnswer();
  return answer;
}
