import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { hasCode, hasStatus, ok, type Schema } from "../api";
import { cache, useData } from "../data";
import { capitalised, words } from "../format";
import { isObject, parseExactly, pretty } from "../json";
import { useStore } from "../store";
import { enteredIn, type Fields } from "./entered";
import { Form } from "./form";
import { Card, Loaded } from "./layout";
import { Prose } from "./text";

/** A thing as it was read. One that has not been saved has no ETag. */
export interface Version<Value> {
  value: Value;
  etag?: string;
}

export type Condition = { "If-Match"?: string; "If-None-Match"?: string };

/** The version that a call returns. The call must have `parseAs: "text"`, so that no digit of a long number is lost. */
export async function versionFrom<Value>(
  call: Promise<{ data?: string; error?: Schema["Error"]; response: Response }>,
): Promise<Version<Value>> {
  const value = parseExactly<Value>(await ok(call));
  return { value, etag: (await call).response.headers.get("ETag") ?? undefined };
}

interface EditorProps<Value> {
  keep: string;
  load: () => Promise<Version<Value>>;
  /** Makes the value to save from the form and the value that it began with. */
  read: (fields: Fields, base: Value) => Value;
  put: (value: Value, condition: Condition) => Promise<Version<Value>>;
  /** What a conflict calls the value's fields, where their own names will not do. */
  labels?: Partial<Record<keyof Value, string>>;
  saved?: () => void;
  children: (value: Value) => ComponentChildren;
}

/** A form that edits something which others may edit too. It saves only over the version that its user has seen. */
export function Editor<Value extends object>({ keep, load, read, put, labels = {}, saved, children }: EditorProps<Value>) {
  const key = ["form", keep];
  const query = useData(key, load);
  const store = enteredIn<Version<Value>>(keep);
  const keptBase = useStore(store)?.base;
  const [conflict, setConflict] = useState<{ mine: Value; theirs: Version<Value> }>();
  const [resolved, setResolved] = useState(0);

  async function save(fields: Fields, base: Version<Value>) {
    const mine = read(fields, base.value);
    const stored = await put(mine, base.etag ? { "If-Match": base.etag } : { "If-None-Match": "*" }).catch(async (error) => {
      if (!hasCode(error, "edit_conflict")) throw error;
      return meetConflict(mine, base);
    });
    cache.setQueryData(key, stored);
    store.set(store.get() && { ...store.get()!, base: stored }); // for anything that was typed during the save
    setConflict(undefined);
    saved?.();
  }

  /** Throws, unless the server already holds just what was to be saved. */
  async function meetConflict(mine: Value, base: Version<Value>) {
    const theirs = await load().catch((error) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));
    if (!theirs) {
      store.set({ values: {}, ...store.get(), base: { value: base.value } });
      throw new Error("Someone has deleted this while you were editing it. Save again to create it anew.");
    }
    if (differences(mine, theirs.value).length === 0) return theirs;
    setConflict({ mine, theirs });
    throw new Error("Nothing was saved. Choose above how to go on.");
  }

  function resolve(theirs: Version<Value>, keepMine: boolean) {
    cache.setQueryData(key, theirs);
    store.set(keepMine ? { values: store.get()?.values ?? {}, base: theirs } : undefined);
    setConflict(undefined);
    setResolved(resolved + 1);
  }

  return (
    <Loaded query={keptBase ? { data: keptBase, error: null } : query}>
      {(base) => (
        <Form key={resolved} keep={keep} base={base} submit="Save" done="Saved." save={(fields) => save(fields, base)}>
          {children(base.value)}
          {conflict && (
            <Card title="Someone else has saved a change">
              {differences(conflict.mine, conflict.theirs.value).map((name) => (
                <BothVersions
                  key={name}
                  label={labels[name] ?? capitalised(words(name))}
                  base={textOf(base.value[name])}
                  mine={textOf(conflict.mine[name])}
                  theirs={textOf(conflict.theirs.value[name])}
                />
              ))}
              <p class="muted">
                Combining fills the form with their version, but for the fields that you changed. Nothing is saved until you save.
              </p>
              <div class="row">
                <button type="button" onClick={() => resolve(conflict.theirs, true)}>
                  Combine them
                </button>
                <button type="button" onClick={() => confirm("Drop all your changes?") && resolve(conflict.theirs, false)}>
                  Take theirs
                </button>
              </div>
            </Card>
          )}
        </Form>
      )}
    </Loaded>
  );
}

function BothVersions({ label, base, mine, theirs }: Record<"label" | "base" | "mine" | "theirs", string>) {
  const changedBy = [mine !== base && "you", theirs !== base && "them"].filter(Boolean).join(" and ");
  return (
    <fieldset>
      <legend>
        {label}, changed by {changedBy}
      </legend>
      <div class="halves">
        {Object.entries({ Yours: mine, Theirs: theirs }).map(([whose, text]) => (
          <div key={whose}>
            <small>{whose}</small>
            <Prose text={text || "Nothing"} />
          </div>
        ))}
      </div>
    </fieldset>
  );
}

function differences<Value extends object>(mine: Value, theirs: Value) {
  const names = Object.keys(mine) as (keyof Value & string)[];
  return names.filter((name) => textOf(mine[name]) !== textOf(theirs[name]));
}

/** A value as lines for people. What is false or empty is left out, as the server leaves it out. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(value.some(isObject) ? "\n\n" : "\n");
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "yes" : "";
  if (!isObject(value)) return pretty(value);
  if ("type" in value || "properties" in value) return pretty(value); // a JSON Schema, in which false and empty have meaning
  return Object.keys(value)
    .toSorted()
    .flatMap((name) => (textOf(value[name]) ? `${words(name)}: ${textOf(value[name])}` : []))
    .join("\n");
}
