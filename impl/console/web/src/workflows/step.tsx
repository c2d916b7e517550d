import { useStatus } from "../data";
import { Checkbox, Input, nameInput, Select, TextArea } from "../ui/inputs";
import { Card } from "../ui/layout";
import { asKind, type Kind, kindOf, type Step, textOf, usersOf, withChange, withName, without } from "./steps";

const kinds = [
  ["prompt", "An agent"],
  ["run", "A command"],
  ["approval", "An approval"],
  ["merge", "A merge"],
] as const;

const references = "{{input.name}} is an input, and {{steps.name}} the answer of a step that this one comes after.";
const variables = '"$INPUT_NAME" is an input, and "$STEP_NAME" the answer of a step that this one comes after.';

const texts = {
  prompt: { label: "Prompt", hint: references, timeout: "The profile's" },
  run: { label: "Command", hint: `It must exit with 0. ${variables}`, timeout: "1h" },
  approval: { label: "Question", hint: `The run goes on when a person says yes. ${references}`, timeout: "7d" },
};

interface StepProps {
  step: Step;
  index: number;
  steps: Step[];
  setSteps: (steps: Step[]) => void;
  /** Whether the template has one worktree for all its steps. */
  shared: boolean;
}

export function StepFields({ step, index, steps, setSteps, shared }: StepProps) {
  const profiles = useStatus().data?.profiles ?? [];
  const [title, kind] = [`Step ${index + 1}`, kindOf(step)];
  const change = (changes: Partial<Step>) => setSteps(withChange(steps, step, changes));
  const named = (label: string, field: string) => ({ label, fullLabel: `${title}, ${label}`, name: `steps[${index}].${field}` });
  const hasOwnPlace = (kind === "prompt" || kind === "run") && (!shared || !!step.folder || !!step.worktree);

  function remove() {
    const users = usersOf(steps, step).map(({ id }) => id);
    const warning = users.length > 0 ? ` Its answer is used by ${users.join(" and ")}, which you will have to change.` : "";
    if (!textOf(step) || confirm(`Remove the step ${step.id}?${warning}`)) setSteps(without(steps, step));
  }

  function changeKind(to: string) {
    const losesText = to === "merge" ? !!textOf(step) : !!step.check;
    change(!losesText || confirm(`Drop the ${to === "merge" ? "text" : "check"} of the step ${step.id}?`) ? asKind(step, to as Kind) : {});
  }

  return (
    <Card
      title={title}
      tools={
        <button type="button" class="quiet" disabled={steps.length === 1} onClick={remove}>
          Remove
        </button>
      }
    >
      <div class="tiles">
        <Input {...named("Step name", "id")} value={step.id} onText={(id) => setSteps(withName(steps, step, id))} {...nameInput} />
        <Select {...named("Kind", "kind")} value={kind} options={kinds} onText={changeKind} />
        <Select
          {...named("Profile", "profile")}
          value={step.profile ?? "default"}
          options={profiles}
          onText={(profile) => change({ profile })}
        />
        {hasOwnPlace && (
          <Input {...named("Folder", "folder")} placeholder="The run's" value={step.folder ?? ""} onText={(folder) => change({ folder })} />
        )}
        {kind !== "merge" && (
          <Input
            {...named("Time limit", "timeout")}
            placeholder={texts[kind].timeout}
            value={step.timeout ?? ""}
            onText={(timeout) => change({ timeout })}
          />
        )}
      </div>
      {kind === "merge" ? (
        <p class="muted">It merges the run's worktree into the branch that the folder has checked out.</p>
      ) : (
        <TextArea
          {...named(texts[kind].label, kind)}
          required
          value={step[kind]}
          onText={(text) => change({ [kind]: text })}
          hint={texts[kind].hint}
        />
      )}
      {kind === "prompt" && (
        <div class="halves">
          <TextArea
            {...named("Check", "check.run")}
            rows={1}
            value={step.check?.run ?? ""}
            onText={(run) => change({ check: run ? { ...step.check, run } : undefined })}
            hint="A command, such as your tests. When it fails, the agent gets its output and tries again."
          />
          {step.check && (
            <Select
              {...named("Retries", "check.retries")}
              value={String(step.check.retries ?? 3)}
              options={["0", "1", "2", "3", "5", "10", "20"]}
              onText={(retries) => change({ check: { ...step.check!, retries: Number(retries) } })}
            />
          )}
        </div>
      )}
      <div class="row checks">
        {steps.slice(0, index).map(({ key, id }) => (
          <Checkbox
            key={key}
            label={`After ${id}`}
            checked={step.needs.includes(key)}
            onCheck={(after) => change({ needs: after ? [...step.needs, key] : step.needs.filter((other) => other !== key) })}
          />
        ))}
        {kind === "prompt" && <Checkbox label="Read only" checked={!!step.readOnly} onCheck={(readOnly) => change({ readOnly })} />}
        {kind === "prompt" && <Checkbox label="Fall back" checked={!!step.fallback} onCheck={(fallback) => change({ fallback })} />}
        {hasOwnPlace && <Checkbox label="In a git worktree" checked={!!step.worktree} onCheck={(worktree) => change({ worktree })} />}
      </div>
    </Card>
  );
}
