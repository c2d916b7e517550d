import createClient from "openapi-fetch";
import type { components, paths } from "./contract.gen";
import { Store } from "./store";

export type Schema = components["schemas"];

/** A request that the server refused, or to which no answer came. The status of the latter is 0. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly code = "",
  ) {
    super(message);
  }
}

export const noAnswer = () => new Refusal("The server did not answer.");

/** Whether a call failed in such a way that nobody knows if the server acted on it. */
export const isUnanswered = (error: unknown) => error instanceof Refusal && error.status === 0;

export const hasCode = (error: unknown, code: string) => error instanceof Refusal && error.code === code;

export const hasStatus = (error: unknown, ...statuses: number[]) => error instanceof Refusal && statuses.includes(error.status);

/** When the server stopped answering. It is undefined while the server answers. */
export const silentSince = new Store<number | undefined>(undefined);

export const noteSilence = () => silentSince.set(silentSince.get() ?? Date.now());

/** Where the browser keeps its session. It never keeps a token. */
export const sessionKey = "switchboard.session";

export const api = createClient<paths>();

api.use({
  onRequest({ request, schemaPath }) {
    // A sign-in link is spent without the session, so that the 401 of a used link cannot be taken for the session's.
    if (schemaPath === "/v1/console/sessions" || request.headers.has("Authorization")) return;
    const session = localStorage.getItem(sessionKey);
    if (session) request.headers.set("Authorization", `Bearer ${session}`);
  },
  onResponse({ request, response }) {
    if (response.status === 401 && request.headers.get("Authorization") === `Bearer ${localStorage.getItem(sessionKey)}`) {
      localStorage.removeItem(sessionKey);
      location.reload();
    }
  },
  onError({ request }) {
    if (request.signal.aborted) return;
    noteSilence();
    return noAnswer();
  },
});

type Call<Data> = Promise<{ data?: Data; error?: Schema["Error"]; response: Response }>;

/** The data of a call, or a thrown Refusal. */
export async function ok<Data>(call: Call<Data>): Promise<Data> {
  // A connection that breaks in the middle of the body is reported as a TypeError.
  const { data, error, response } = await call.catch((cause) => Promise.reject(cause instanceof TypeError ? noAnswer() : cause));
  if (response.ok) return data as Data;
  if (!error?.error) throw noAnswer(); // a proxy has answered in the server's place
  throw new Refusal(error.error.message, response.status, error.error.code);
}

/** The options of a call on one thing. */
export const byID = (id: string) => ({ params: { path: { id } } });

/** The header that makes it safe to repeat a creating call. */
export type Once = { "Idempotency-Key": string };

/** crypto.randomUUID is missing from a page that is served over plain HTTP. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
