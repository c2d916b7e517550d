// The steps of a template while it is edited.
import type { Schema } from "../api";

export type Step = Omit<Schema["TemplateStep"], "needs"> & {
  /** Steps need one another by key, so that a half-typed name breaks nothing. */
  key: number;
  needs: number[];
  /** The name by which the prompts refer to it: the last that it had which was valid and its own. */
  knownAs: string;
};

export const editable = ({ steps }: Schema["Template"]): Step[] =>
  steps.map((step, key) => ({
    ...step,
    key,
    knownAs: step.id,
    needs: step.needs?.map((needed) => steps.findIndex(({ id }) => id === needed)) ?? (key > 0 ? [key - 1] : []),
  }));

export const finished = (steps: Step[]) =>
  steps.map(({ key: _key, knownAs: _knownAs, needs, ...step }) => ({
    ...step,
    needs: steps.filter(({ key }) => needs.includes(key)).map(({ id }) => id),
  }));

const referenceTo = (step: Step) => new RegExp(`\\{\\{\\s*steps\\.${step.knownAs}\\s*\\}\\}`, "g");

const variableOf = (id: string) => `STEP_${id.toUpperCase().replaceAll("-", "_")}`;

const variableFor = (step: Step) => new RegExp(`\\b${variableOf(step.knownAs)}\\b`, "g");

/** What the owner has written in a step. */
export const textOf = ({ prompt, approval, run, check }: Step) => [prompt, approval, run, check?.run].filter(Boolean).join("\n");

/** The steps that use this one's answer. */
export const usersOf = (steps: Step[], step: Step) =>
  steps.filter((other) => referenceTo(step).test(textOf(other)) || variableFor(step).test(textOf(other)));

export type Kind = "prompt" | "run" | "approval" | "merge";

export const kindOf = (step: Step): Kind => (["run", "approval", "merge"] as const).find((kind) => step[kind] !== undefined) ?? "prompt";

/** The changes that turn a step into another kind. Its text goes with it, unless it becomes a merge. */
export const asKind = (step: Step, kind: Kind): Partial<Step> => ({
  ...{ prompt: undefined, run: undefined, approval: undefined, merge: undefined },
  ...{ check: undefined, readOnly: undefined, fallback: undefined, timeout: undefined, folder: undefined, worktree: undefined },
  [kind]: kind === "merge" || (step.prompt ?? step.run ?? step.approval ?? ""),
});

export const withChange = (steps: Step[], { key }: Step, changes: Partial<Step>) =>
  steps.map((step) => (step.key === key ? { ...step, ...changes } : step));

/** Renames a step, and the references to it. */
export function withName(steps: Step[], step: Step, id: string) {
  const usable = /^[\w-]+$/.test(id) && !steps.some((other) => other.key !== step.key && other.knownAs === id);
  if (!usable) return withChange(steps, step, { id });
  const inText = (text?: string) => text?.replace(referenceTo(step), `{{steps.${id}}}`);
  const inScript = (script?: string) => script?.replace(variableFor(step), variableOf(id));
  const referring = steps.map((other) => ({
    ...other,
    prompt: inText(other.prompt),
    approval: inText(other.approval),
    run: inScript(other.run),
    check: other.check && { ...other.check, run: inScript(other.check.run)! },
  }));
  return withChange(referring, step, { id, knownAs: id });
}

/** Removes a step. Those that came after it now come after whatever it did. */
export const without = (steps: Step[], removed: Step) =>
  steps
    .filter(({ key }) => key !== removed.key)
    .map((step) => ({ ...step, needs: step.needs.flatMap((key) => (key === removed.key ? removed.needs : key)) }));

export function withNewStep(steps: Step[]): Step[] {
  const last = steps.at(-1)!;
  let key = Math.max(...steps.map((step) => step.key)) + 1;
  while (steps.some(({ id }) => id === `step-${key + 1}`)) key++;
  const id = `step-${key + 1}`;
  return [...steps, { key, id, knownAs: id, profile: last.profile, prompt: "", needs: [last.key] }];
}
