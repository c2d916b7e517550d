import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { kept } from "../kept";
import { Store, useStore } from "../store";

/** What is kept of a form. */
export interface Entered<Base = unknown> {
  /** By name, the fields that have been changed. The others show their defaults. */
  values: Record<string, unknown>;
  /** The idempotency key of a submission that has had no answer. */
  key?: string;
  /** The version that was being edited when the first change was made. */
  base?: Base;
}

export const enteredIn = <Base>(form: string) => kept<Entered<Base>>(`form.${form}`);

export const isEdited = (entered: Entered | undefined) => Object.keys(entered?.values ?? {}).length > 0;

export const FormContext = createContext({
  store: new Store<Entered | undefined>(undefined),
  change: (_name: string, _value: unknown) => {},
});

/** A value of the enclosing form, and the function that changes it. */
export function useField<Value>(name: string, initial: Value) {
  const { store, change } = useContext(FormContext);
  const values = useStore(store)?.values ?? {};
  const value = Object.hasOwn(values, name) ? (values[name] as Value) : initial;
  return [value, (changed: Value) => change(name, changed)] as const;
}

/** Reads a form that is being submitted. */
export class Fields {
  private readonly data: FormData;
  constructor(
    form: HTMLFormElement,
    private readonly changed: Entered["values"],
  ) {
    this.data = new FormData(form);
  }
  raw = (name: string) => String(this.data.get(name) ?? "");
  text = (name: string) => this.raw(name).trim();
  optional = (name: string) => this.text(name) || undefined;
  number = (name: string) => (this.text(name) ? Number(this.text(name)) : undefined);
  checked = (name: string) => this.data.has(name);
  chosen = <Value extends string>(name: string) => this.data.getAll(name) as Value[];
  files = (name: string) => (this.data.getAll(name) as File[]).filter((file) => file.name);
  /** Items with commas, semicolons or spaces between them. */
  list = (name: string) =>
    this.text(name)
      .split(/[\s,;]+/)
      .filter(Boolean);
  /** What was set through useField, if anything was. */
  edited = <Value>(name: string) => this.changed[name] as Value | undefined;
}
