import { api, ok, type Schema } from "../api";
import type { paths } from "../contract.gen";
import { failurePrefix } from "../ui/chat";

/** All that a model may do when it is asked about the inbox. None changes anything, or gives a reply token. */
const readable = [
  "/v1/inbox/stats",
  "/v1/inbox/messages",
  "/v1/inbox/messages/{id}",
  "/v1/inbox/deliveries",
  "/v1/inbox/drafts",
  "/v1/inbox/replies",
  "/v1/inbox/actions",
] as const satisfies (keyof paths)[];

const maxResultLength = 40_000;

/** The parts of an OpenAPI document that describe a function. */
interface Described {
  paths: Record<
    (typeof readable)[number],
    { get: { operationId: string; summary: string; description: string; parameters?: Parameter[] } }
  >;
}

interface Parameter {
  name: string;
  description: string;
  required?: boolean;
  schema: object;
}

/** Replaces each $ref below a value with what it names. */
function inline<T>(document: object, value: T): T {
  return JSON.parse(JSON.stringify(value), (_key, node) =>
    typeof node?.$ref === "string"
      ? inline(
          document,
          node.$ref
            .split("/")
            .slice(1)
            .reduce((at: never, key: string) => at[key], document),
        )
      : node,
  );
}

/** The functions as the server's own contract describes them, and the way to run a call. */
export async function loadFunctions() {
  const document = await ok(api.GET("/openapi.json"));
  const operations = readable.map((path) => ({ path, ...inline(document, (document as unknown as Described).paths[path].get) }));

  const tools = operations.map(({ operationId, summary, description, parameters = [] }): Schema["ChatTool"] => ({
    type: "function",
    function: {
      name: operationId,
      description: `${summary}. ${description}`,
      parameters: {
        type: "object",
        properties: Object.fromEntries(parameters.map(({ name, description, schema }) => [name, { ...schema, description }])),
        required: parameters.filter(({ required }) => required).map(({ name }) => name),
      },
    },
  }));

  async function run({ name, arguments: text }: Schema["ChatFunctionCall"], signal: AbortSignal) {
    try {
      const operation = operations.find(({ operationId }) => operationId === name);
      if (!operation) throw new Error("There is no such function.");
      const { id, ...query } = JSON.parse(text || "{}");
      const result = await ok(api.GET(operation.path, { params: { path: { id: String(id) }, query } as never, parseAs: "text", signal }));
      return result.length > maxResultLength ? `${result.slice(0, maxResultLength)}\n[Cut short. Ask for less at a time.]` : result;
    } catch (error) {
      return failurePrefix + (error as Error).message;
    }
  }

  return { tools, run };
}
