import { useMutation } from "@tanstack/preact-query";
import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { cache } from "../data";
import { words } from "../format";
import { Problem } from "./layout";

/** What someone has entered in a form. */
export class Fields {
  constructor(private readonly data: FormData) {}
  raw = (name: string) => String(this.data.get(name) ?? "");
  text = (name: string) => this.raw(name).trim();
  optional = (name: string) => this.text(name) || undefined;
  number = (name: string) => (this.text(name) ? Number(this.text(name)) : undefined);
  checked = (name: string) => this.data.has(name);
  chosen = <Value extends string>(name: string) => this.data.getAll(name) as Value[];
  /** Items with commas, semicolons or spaces between them. */
  list = (name: string) =>
    this.text(name)
      .split(/[\s,;]+/)
      .filter(Boolean);
}

/** Runs a change, then reloads what the page shows. */
function useChange<Input>(change: (input: Input) => Promise<unknown>) {
  const reload = () => void cache.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "form" });
  return useMutation({ mutationFn: async (input: Input) => change(input), onSettled: reload });
}

interface FormProps {
  submit: string;
  save: (fields: Fields) => Promise<unknown>;
  /** What to say once it is saved. */
  done?: string;
  /** Whether to empty it once it is saved. A refusal always leaves what was typed. */
  clears?: boolean;
  beside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Form({ submit, save, done, clears, beside, children }: FormProps) {
  const change = useChange(async (form: HTMLFormElement) => {
    await save(new Fields(new FormData(form)));
    if (clears) form.reset();
  });
  const [edited, setEdited] = useState(false);
  return (
    <form
      class="stack"
      onInput={() => setEdited(true)}
      onSubmit={(event) => {
        event.preventDefault();
        setEdited(false);
        if (!change.isPending) change.mutate(event.currentTarget);
      }}
    >
      {children}
      <Problem error={change.error} />
      <div class="row">
        <button class="primary" aria-disabled={change.isPending}>
          {submit}
        </button>
        {beside}
        <span role="status" class="muted">
          {change.isSuccess && !edited && done}
        </span>
      </div>
    </form>
  );
}

/** A button that changes something. With `confirm` it asks first. */
export function Do({ label, run, confirm: question }: { label: string; run: () => Promise<unknown>; confirm?: string }) {
  const change = useChange<void>(run);
  const click = () => !change.isPending && (!question || confirm(question)) && change.mutate();
  return (
    <>
      <button type="button" class={question && "danger"} aria-disabled={change.isPending} onClick={click}>
        {label}
      </button>
      <Problem error={change.error} />
    </>
  );
}

interface Labelled {
  label: string;
  hint?: string;
}

type Control = (ties: { id: string; "aria-describedby"?: string }) => ComponentChildren;

function Field({ label, hint, children }: Labelled & { children: Control }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, ...input }: Labelled & InputHTMLAttributes<HTMLInputElement>) {
  return <Field {...{ label, hint }}>{(ties) => <input {...ties} {...input} />}</Field>;
}

export function TextArea({ label, hint, ...area }: Labelled & TextareaHTMLAttributes<HTMLTextAreaElement>) {
  return <Field {...{ label, hint }}>{(ties) => <textarea rows={3} dir="auto" {...ties} {...area} />}</Field>;
}

type Option = string | readonly [value: string, label: string];

interface Choosing extends Labelled {
  options: readonly Option[];
  name?: string;
  /** What is chosen now, with onChoose; or at first, without. */
  value?: string;
  onChoose?: (value: string) => void;
}

function Options({ options, value = "" }: Pick<Choosing, "options" | "value">) {
  const pairs = options.map((option) => (typeof option === "string" ? ([option, option] as const) : option));
  // A value that is no longer offered is kept, so that saving a form never changes it unseen.
  if (value && !pairs.some(([offered]) => offered === value)) pairs.push([value, value]);
  return pairs.map(([offered, label]) => (
    <option key={offered} value={offered} ref={(option) => void (option && (option.defaultSelected = offered === value))}>
      {label}
    </option>
  ));
}

export function Select({ label, hint, name, value, options, onChoose }: Choosing) {
  return (
    <Field {...{ label, hint }}>
      {(ties) => (
        <select {...ties} name={name} value={onChoose && value} onChange={(event) => onChoose?.(event.currentTarget.value)}>
          <Options {...{ options, value }} />
        </select>
      )}
    </Field>
  );
}

/** A select in a toolbar, whose options say what it is. */
export function Filter({ label, value = "", options, onChoose }: Choosing) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose?.(event.currentTarget.value)}>
      <Options {...{ options, value }} />
    </select>
  );
}

/** A box in a toolbar that filters once the typing pauses. */
export function Search({ label, value = "", onSearch }: Labelled & { value?: string; onSearch: (text: string) => void }) {
  const [text, setText] = useState(value);
  useEffect(() => setText((typed) => (typed.trim() === value ? typed : value)), [value]);
  useEffect(() => {
    const pause = setTimeout(() => text.trim() !== value && onSearch(text.trim()), 250);
    return () => clearTimeout(pause);
  }, [text]);
  return (
    <input type="search" aria-label={label} placeholder={label} value={text} onInput={(event) => setText(event.currentTarget.value)} />
  );
}

/** The options of a filter on one of the API's enumerations. */
export const anyOf = (label: string, values: readonly string[]): Option[] => [["", label], ...values.map((v) => [v, words(v)] as const)];

export function Checkbox({ label, hint, ...input }: Labelled & InputHTMLAttributes<HTMLInputElement>) {
  return (
    <label class="check">
      <input type="checkbox" {...input} />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** The attributes of an input that takes the contract's Name. */
export const nameInput = { required: true, pattern: "[a-zA-Z0-9_\\-]{1,64}", title: "Up to 64 letters, digits, _ or -" };
