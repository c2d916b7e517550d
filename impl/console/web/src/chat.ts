import { hasStatus, isUnanswered, newIdempotencyKey, type Schema } from "./api";
import { kept } from "./kept";
import { Store, useStore } from "./store";
import type { Answer } from "./stream";

/** A question, and as much of its answer as has come. */
export interface Exchange {
  question: string;
  profile: string;
  answer?: Answer;
  /** The model's function calls on the way to the answer, and their results. */
  steps?: Schema["ChatMessage"][];
  /** Why the answer is not whole. */
  problem?: string;
  /** The idempotency key of its calls, for as long as nobody knows how they ended. */
  key?: string;
}

/** Has the model answer an exchange, and reports each piece through `update`. */
export type Answerer = (
  asked: Exchange & { key: string },
  earlier: Exchange[],
  stop: AbortSignal,
  update: (changes: Partial<Exchange>) => void,
) => Promise<unknown>;

/** By chat, the answers under way. One goes on while its reader looks at another page. */
const underWay = new Store<Record<string, AbortController | undefined>>({});

/** A conversation that is kept in this tab. */
export function useChat(name: string, answerer: Answerer) {
  const store = kept<Exchange[]>(`chat.${name}`);
  const exchanges = useStore(store) ?? [];
  const call = useStore(underWay)[name];

  async function ask(question: string, profile: string, earlier: Exchange[], earlierKey?: string): Promise<void> {
    const controller = new AbortController();
    const key = earlierKey ?? newIdempotencyKey();
    // Each state is stored as it should be read if the page were loaded again at that moment.
    let exchange: Exchange = { question, profile, key, problem: "The answer was cut short." };
    const update = (changes: Partial<Exchange>) => store.set([...earlier, (exchange = { ...exchange, ...changes })]);
    underWay.set({ ...underWay.get(), [name]: controller });
    update({});
    try {
      await answerer({ question, profile, key }, earlier, controller.signal, update);
      update({ problem: undefined, key: undefined });
    } catch (error) {
      // The earlier call arrived, and was canceled when its connection broke.
      if (earlierKey && hasStatus(error, 409)) return await ask(question, profile, earlier);
      update({ problem: controller.signal.aborted ? "Stopped." : (error as Error).message, key: isUnanswered(error) ? key : undefined });
    } finally {
      underWay.set({ ...underWay.get(), [name]: undefined });
    }
  }

  const last = exchanges.at(-1);
  return {
    name,
    exchanges,
    busy: !!call,
    send: (question: string, profile: string) => void ask(question, profile, exchanges),
    retry: (profile: string) => void (last && ask(last.question, profile, exchanges.slice(0, -1), last.key)),
    /** Hanging up cancels the job. */
    stop: () => call?.abort(),
    clear: () => store.set(undefined),
  };
}

export type Chat = ReturnType<typeof useChat>;

/** The exchanges as a model is given them. One that got no text is left out. */
export const historyOf = (exchanges: Exchange[]) =>
  exchanges.flatMap(({ question, steps = [], answer }): Schema["ChatMessage"][] =>
    answer?.text ? [{ role: "user", content: question }, ...steps, { role: "assistant", content: answer.text }] : [],
  );

/** A text that belongs to no form, such as a chat's next message or its profile. */
export function useKeptText(name: string) {
  const store = kept<string>(`text.${name}`);
  return [useStore(store) ?? "", (text: string) => store.set(text || undefined)] as const;
}
