import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { isUnanswered, newIdempotencyKey, type Once } from "../api";
import { reload } from "../data";
import { useStore } from "../store";
import { enteredIn, Fields, FormContext, isEdited } from "./entered";
import { explain } from "./explain";
import { Problem } from "./layout";
import { say, sayFailure } from "./toast";

/** Runs one change at a time. It counts as under way until the page shows its result. */
function useOneAtATime() {
  const [busy, setBusy] = useState(false);
  const running = useRef(false); // state would not yet have changed for a second event in the same moment
  async function start(change: () => Promise<void>) {
    if (running.current) return;
    setBusy((running.current = true));
    await change();
    await Promise.race([reload(), new Promise((resolve) => setTimeout(resolve, 1000))]);
    setBusy((running.current = false));
  }
  return [busy, start] as const;
}

interface FormProps {
  /** The name under which its entries are kept until they are saved. */
  keep: string;
  submit: string;
  /** A creating call must send `once`, which is the same for a submission that is repeated because no answer came. */
  save: (fields: Fields, once: Once) => Promise<unknown>;
  /** What to say once it is saved. */
  done?: string;
  /** Whether the entries stay after a success, as those of a trial do. */
  stays?: boolean;
  /** What it edits. The user can then return to that, and it is kept with their changes. */
  base?: unknown;
  /** Why it cannot be submitted now. */
  unavailable?: string;
  beside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Form({ keep, submit, save, done, stays, base, unavailable, beside, children }: FormProps) {
  const store = enteredIn(keep);
  const edited = isEdited(useStore(store));
  const [restored, setRestored] = useState(edited);
  const [problem, setProblem] = useState<string>();
  const [busy, start] = useOneAtATime();

  function change(name: string, value: unknown) {
    const entered = store.get();
    store.set({ key: entered?.key, base: entered?.base ?? base, values: { ...entered?.values, [name]: value } });
  }

  async function send(form: HTMLFormElement) {
    const sent = { values: {}, ...store.get(), key: store.get()?.key ?? newIdempotencyKey() };
    const forgetKey = () => store.set(store.get() && { ...store.get()!, key: undefined });
    store.set(sent);
    setProblem(undefined);
    try {
      await save(new Fields(form, sent.values), { "Idempotency-Key": sent.key });
    } catch (error) {
      if (!isUnanswered(error)) forgetKey();
      const { text, control } = explain(error as Error, form);
      if (!form.isConnected) return sayFailure(text);
      setProblem(text);
      return control?.focus();
    }
    const typedMeanwhile = store.get()?.values !== sent.values;
    if (stays || typedMeanwhile) forgetKey();
    else store.set(undefined);
    setRestored(false);
    if (done) say(done);
  }

  function undo() {
    if (!confirm("Drop the changes that you have not saved?")) return;
    store.set(undefined);
    setProblem(undefined);
  }

  return (
    <form
      class="stack"
      onInput={() => setProblem(undefined)}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        if (!unavailable) void start(() => send(form));
      }}
    >
      {restored && edited && !!base && <p class="notice warn">This form holds changes of yours that have not been saved.</p>}
      <FormContext.Provider value={{ store, change }}>{children}</FormContext.Provider>
      <Problem error={problem} />
      <div class="row">
        <button class="primary acts" aria-disabled={busy || !!unavailable}>
          {submit}
        </button>
        {beside}
        {edited && !!base && (
          <button type="button" class="quiet" onClick={undo}>
            Drop my changes
          </button>
        )}
        {unavailable && <span class="muted">{unavailable}</span>}
      </div>
    </form>
  );
}

interface DoProps<Result> {
  label: string;
  run: () => Promise<Result>;
  /** What to say once it is done. */
  done: string | ((result: Result) => string);
  /** The question to ask first. Whatever cannot be undone has one. */
  confirm?: string;
}

/** A button that changes something, and says how that went. */
export function Do<Result>({ label, run, done, confirm: question }: DoProps<Result>) {
  const [busy, start] = useOneAtATime();
  async function act() {
    try {
      const result = await run();
      say(typeof done === "string" ? done : done(result));
    } catch (error) {
      sayFailure(isUnanswered(error) ? `The server did not answer, so “${label}” may not have been done.` : (error as Error).message);
    }
  }
  const click = () => !busy && (!question || confirm(question)) && start(act);
  return (
    <button key={label} type="button" class={question ? "acts danger" : "acts"} aria-disabled={busy} onClick={click}>
      {label}
    </button>
  );
}
