import createClient from "openapi-fetch";
import type { components, paths } from "./contract.gen";

export type Schema = components["schemas"];

/** A request that the server refused, or that did not reach it. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 0,
  ) {
    super(message);
  }
}

/** Where the browser keeps its session. It never keeps a token. */
export const sessionKey = "switchboard.session";

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    const session = localStorage.getItem(sessionKey);
    if (session && !request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${session}`);
  },
  onResponse({ request, response }) {
    if (response.status === 401 && request.headers.get("Authorization") === `Bearer ${localStorage.getItem(sessionKey)}`) {
      localStorage.removeItem(sessionKey);
      location.reload();
    }
  },
  onError({ request }) {
    if (!request.signal.aborted) return new Refusal("The server does not answer. Is `switchboard serve` running?");
  },
});

/** The data of a call, or a thrown Refusal. */
export async function ok<Data>(call: Promise<{ data?: Data; error?: Schema["Error"]; response: Response }>): Promise<Data> {
  const { data, error, response } = await call;
  if (!response.ok) throw new Refusal(error?.error?.message ?? `The server answered ${response.status}.`, response.status);
  return data as Data;
}

/** The options of a call on one thing. */
export const byID = (id: string) => ({ params: { path: { id } } });
