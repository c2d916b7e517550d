import { hasCode, isUnanswered } from "../api";
import { capitalised, words } from "../format";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** The phrases of the server's validators that a form can provoke, and what people would say. */
const phrases: [RegExp, string][] = [
  [/\b(?:minLength|minItems): got (\d+), want (\d+)/g, "give at least $2, not $1"],
  [/\b(?:maxLength|maxItems): got (\d+), want (\d+)/g, "the limit is $2, and this has $1"],
  [/\bminimum: got \S+, want (\S+?)(?=[;]|\.?$)/g, "it must be at least $1"],
  [/\bmaximum: got \S+, want (\S+?)(?=[;]|\.?$)/g, "it must be at most $1"],
  [/\bgot number, want integer/g, "it must be a whole number"],
  [/\bgot \w+, want (\w+)/g, "it must be of the type $1"],
  [/\bmissing propert(?:y|ies) /g, "it needs "],
  [/'.*' is not valid ([\w-]+): [^;]*[^;.]/g, "it is not a valid $1"],
  [/'.*' does not match pattern/g, "it must have the form"],
  [/\bvalue has the wrong form/g, "it has the wrong form"],
];

/**
 * Words a failure for the person who filled in a form. The server names a field as in "steps[1].prompt: why". A form's controls
 * have those names too, so the field can be called by its label, and is returned to be given the focus.
 */
export function explain(error: Error, form: HTMLFormElement): { text: string; control?: Control } {
  if (isUnanswered(error)) {
    return { text: "The server did not answer, so this may or may not have arrived. Try again: it will not be done twice." };
  }
  if (hasCode(error, "idempotency_conflict")) {
    return { text: "Your earlier try did arrive, as it was before you changed it. Submit again only if you want this one as well." };
  }
  const [, field, inner, reason] = error.message.match(/^([\w.[\]-]+): (?:(?!m(?:in|ax)(?:imum|Length|Items):)([\w.-]+): )?([^]*)/) ?? [];
  if (!field || !reason) return { text: error.message };

  const control = nearestControl(form, inner ? `${field}.${inner}` : field);
  const label = control?.dataset.label ?? capitalised(words(field).replaceAll(".", " "));
  const place = inner && !control?.name.includes(inner.split(".")[0]!) ? `${label}, at ${inner}` : label;
  return { text: `${place}: ${phrases.reduce((text, [phrase, plain]) => text.replace(phrase, plain), reason)}`, control };
}

/** The control with this name or, for an item such as "examples[3]", the one that holds it. */
function nearestControl(form: HTMLFormElement, name: string): Control | undefined {
  const control = form.querySelector<Control>(`[name="${CSS.escape(name)}"]`);
  const holder = name.replace(/(\.[^.[]*|\[\d+\])$/, "");
  return control ?? (holder === name ? undefined : nearestControl(form, holder));
}
