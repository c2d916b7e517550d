import { useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { preferred } from "../bridge/overview";
import { useStatus } from "../data";
import { type Condition, Editor, type Version, versionFrom } from "../ui/editor";
import { type Fields, useField } from "../ui/entered";
import { Do } from "../ui/form";
import { Checkbox, Input, nameInput, Select, TextArea } from "../ui/inputs";
import { Card, Loaded, Page } from "../ui/layout";
import { Graph } from "./graph";
import { editable, finished, type Step, usersOf, withChange, withName, withNewStep, without } from "./steps";

type Template = Schema["Template"];

const route = "/v1/bridge/admin/templates/{templateId}";
const up: [string, string] = ["Workflows", "/workflows"];

export function NewTemplatePage() {
  const starter = (profile: string): Template => ({
    id: "",
    inputs: ["task"],
    steps: [
      { id: "write", profile, prompt: "{{input.task}}" },
      { id: "review", profile, prompt: "Review this work:\n\n{{steps.write}}", readOnly: true },
    ],
  });
  return (
    <Page title="New template" up={up}>
      <Loaded query={useStatus()}>
        {({ profiles }) => <TemplateEditor keep="template" load={async () => ({ value: starter(preferred(profiles)) })} />}
      </Loaded>
    </Page>
  );
}

export function TemplatePage({ id }: { id: string }) {
  const [, go] = useLocation();
  const params = { path: { templateId: id } };
  const remove = () => ok(api.DELETE(route, { params })).then(() => go("/workflows", { replace: true }));
  return (
    <Page title={id} up={up} tools={<Do label="Delete" confirm={`Delete the template ${id}?`} run={remove} done={`Deleted ${id}.`} />}>
      <TemplateEditor keep={`template.${id}`} load={() => versionFrom(api.GET(route, { params, parseAs: "text" }))} />
    </Page>
  );
}

const read = (fields: Fields, base: Template): Template => ({
  id: base.id || fields.text("id"),
  description: fields.text("description"),
  inputs: fields.list("inputs"),
  steps: finished(fields.edited<Step[]>("steps") ?? editable(base)),
});

const put = (body: Template, header: Condition) =>
  versionFrom<Template>(api.PUT(route, { params: { path: { templateId: body.id }, header }, body, parseAs: "text" }));

function TemplateEditor({ keep, load }: { keep: string; load: () => Promise<Version<Template>> }) {
  const [, go] = useLocation();
  // With every step's needs spelt out, a template that was read can be compared with one from the form.
  const loadInFull = () => load().then(({ value, etag }) => ({ etag, value: { ...value, steps: finished(editable(value)) } }));
  return (
    <Editor<Template> keep={keep} load={loadInFull} read={read} put={put} saved={() => go("/workflows")}>
      {(template) => <TemplateFields template={template} />}
    </Editor>
  );
}

function TemplateFields({ template }: { template: Template }) {
  const [steps, setSteps] = useField("steps", editable(template));
  return (
    <>
      <Card title="Template">
        <div class="halves">
          {!template.id && <Input label="Name" name="id" {...nameInput} />}
          <Input
            label="Inputs"
            name="inputs"
            defaultValue={template.inputs?.join(", ")}
            hint="The names that a run fills in, between commas."
          />
        </div>
        <TextArea label="Description" name="description" rows={1} defaultValue={template.description} />
        <Graph nodes={finished(steps)} />
      </Card>
      {steps.map((step, index) => (
        <StepFields key={step.key} {...{ step, index, steps, setSteps }} />
      ))}
      <div class="row">
        <button type="button" onClick={() => setSteps(withNewStep(steps))}>
          Add a step
        </button>
      </div>
    </>
  );
}

interface StepProps {
  step: Step;
  index: number;
  steps: Step[];
  setSteps: (steps: Step[]) => void;
}

function StepFields({ step, index, steps, setSteps }: StepProps) {
  const profiles = useStatus().data?.profiles ?? [];
  const title = `Step ${index + 1}`;
  const change = (changes: Partial<Step>) => setSteps(withChange(steps, step, changes));
  const named = (label: string, field: keyof Step) => ({ label, fullLabel: `${title}, ${label}`, name: `steps[${index}].${field}` });

  function remove() {
    const users = usersOf(steps, step).map(({ id }) => id);
    const warning = users.length > 0 ? ` Its answer is used by ${users.join(" and ")}, which you will have to change.` : "";
    if (!step.prompt || confirm(`Remove the step ${step.id}?${warning}`)) setSteps(without(steps, step));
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
        <Select
          {...named("Profile", "profile")}
          value={step.profile ?? "default"}
          options={profiles}
          onText={(profile) => change({ profile })}
        />
        <Input {...named("Folder", "folder")} placeholder="The run's" value={step.folder ?? ""} onText={(folder) => change({ folder })} />
      </div>
      <TextArea
        {...named("Prompt", "prompt")}
        required
        value={step.prompt}
        onText={(prompt) => change({ prompt })}
        hint="{{input.name}} is an input, and {{steps.name}} the answer of a step that this one comes after."
      />
      <div class="row checks">
        {steps.slice(0, index).map(({ key, id }) => (
          <Checkbox
            key={key}
            label={`After ${id}`}
            checked={step.needs.includes(key)}
            onCheck={(after) => change({ needs: after ? [...step.needs, key] : step.needs.filter((other) => other !== key) })}
          />
        ))}
        <Checkbox label="Read only" checked={!!step.readOnly} onCheck={(readOnly) => change({ readOnly })} />
        <Checkbox label="In a git worktree" checked={!!step.worktree} onCheck={(worktree) => change({ worktree })} />
      </div>
    </Card>
  );
}
