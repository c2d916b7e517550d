// A control with a name and no `value` belongs to the enclosing Form, which keeps what is entered in it.
import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { useField } from "./entered";
import { statusName } from "./text";

interface Labelled {
  label: string;
  hint?: string;
  /** What an error calls it, where the label alone would not tell which it is. */
  fullLabel?: string;
}

type Control = (ties: { id: string; "aria-describedby"?: string; "data-label": string }) => ComponentChildren;

function Field({ label, hint, fullLabel = label, children }: Labelled & { children: Control }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint`, "data-label": fullLabel })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface Texty extends Labelled {
  name?: string;
  defaultValue?: string;
  /** With onText, the caller holds the text. */
  value?: string;
  onText?: (text: string) => void;
}

function useText({ name = "", defaultValue = "", value, onText }: Omit<Texty, "label">) {
  const [text, setText] = useField(name, defaultValue);
  const onInput = (event: { currentTarget: { value: string } }) => (onText ?? setText)(event.currentTarget.value);
  return { name, value: value ?? text, onInput };
}

type Own<Attributes> = Texty & Omit<Attributes, keyof Texty>;

export function Input({ label, hint, fullLabel, name, defaultValue, value, onText, ...input }: Own<InputHTMLAttributes<HTMLInputElement>>) {
  const text = useText({ name, defaultValue, value, onText });
  const neverKept = input.type === "password" || input.type === "file";
  return <Field {...{ label, hint, fullLabel }}>{(ties) => <input {...ties} {...input} {...(neverKept ? { name } : text)} />}</Field>;
}

export function TextArea({
  label,
  hint,
  fullLabel,
  name,
  defaultValue,
  value,
  onText,
  ...area
}: Own<TextareaHTMLAttributes<HTMLTextAreaElement>>) {
  const text = useText({ name, defaultValue, value, onText });
  return <Field {...{ label, hint, fullLabel }}>{(ties) => <textarea rows={3} dir="auto" {...ties} {...area} {...text} />}</Field>;
}

type Option = string | readonly [value: string, label: string];

function Options({ options, value }: { options: readonly Option[]; value: string }) {
  const pairs = options.map((option) => (typeof option === "string" ? ([option, option] as const) : option));
  // A value that is no longer offered is kept, so that saving a form never changes it unseen.
  if (value && !pairs.some(([offered]) => offered === value)) pairs.push([value, value]);
  return pairs.map(([offered, label]) => (
    <option key={offered} value={offered}>
      {label}
    </option>
  ));
}

export function Select({ label, hint, fullLabel, options, required, ...rest }: Texty & { options: readonly Option[]; required?: boolean }) {
  const text = useText(rest);
  return (
    <Field {...{ label, hint, fullLabel }}>
      {(ties) => (
        <select {...ties} {...text} required={required}>
          <Options options={options} value={text.value} />
        </select>
      )}
    </Field>
  );
}

interface CheckboxProps extends Labelled {
  name?: string;
  /** What it stands for, among several of one name. */
  value?: string;
  defaultChecked?: boolean;
  /** With onCheck, the caller holds the state. */
  checked?: boolean;
  onCheck?: (checked: boolean) => void;
  disabled?: boolean;
}

export function Checkbox({ label, hint, name, value, defaultChecked = false, checked, onCheck, disabled }: CheckboxProps) {
  const [ticked, tick] = useField(value ? `${name}=${value}` : (name ?? ""), defaultChecked);
  return (
    <label class="check">
      <input
        type="checkbox"
        {...{ name, value, disabled }}
        data-label={value ? undefined : label}
        checked={checked ?? ticked}
        onInput={(event) => (onCheck ?? tick)(event.currentTarget.checked)}
      />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface FilterProps {
  label: string;
  options: readonly Option[];
  value?: string;
  onChoose: (value: string) => void;
}

/** A select in a toolbar, whose options say what it is. */
export function Filter({ label, value = "", options, onChoose }: FilterProps) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
      <Options {...{ options, value }} />
    </select>
  );
}

/** A box in a toolbar that filters once the typing pauses. */
export function Search({ label, hint = label, value = "", onSearch }: Labelled & { value?: string; onSearch: (text: string) => void }) {
  const [text, setText] = useState(value);
  useEffect(() => setText((typed) => (typed.trim() === value ? typed : value)), [value]);
  useEffect(() => {
    if (text.trim() === value) return;
    const pause = setTimeout(() => onSearch(text.trim()), 250);
    return () => clearTimeout(pause);
  }, [text]);
  return (
    <input
      type="search"
      maxLength={200}
      aria-label={label}
      placeholder={hint}
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}

/** The options of a filter on one of the API's enumerations. */
export function anyOf<Value extends string>(
  label: string,
  values: readonly Value[],
  nameOf: (value: Value) => string = statusName,
): Option[] {
  return [["", label], ...values.map((value) => [value, nameOf(value)] as const)];
}

/** The attributes of an input that takes the contract's Name. */
export const nameInput = { required: true, pattern: "[a-zA-Z0-9_\\-]{1,64}", title: "Up to 64 letters, digits, _ or -" };
