import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { preferred } from "../bridge/overview";
import { useData, useStatus } from "../data";
import { Checkbox, Do, type Fields, Form, Input, nameInput, Select, TextArea } from "../ui/form";
import { Card, Empty, Loaded, Page } from "../ui/layout";
import { Graph } from "./graph";

type Template = Schema["Template"];

/** A step while it is edited. It is needed by key, so that renaming it breaks nothing. */
type Step = Omit<Schema["TemplateStep"], "needs"> & { key: number; needs: number[] };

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
      <Loaded query={useStatus()}>{({ profiles }) => <Editor template={starter(preferred(profiles))} />}</Loaded>
    </Page>
  );
}

export function TemplatePage({ id }: { id: string }) {
  const [, go] = useLocation();
  const query = useData(["form", "templates"], () => ok(api.GET("/v1/bridge/admin/templates")));
  const remove = async () => {
    await ok(api.DELETE("/v1/bridge/admin/templates/{templateId}", { params: { path: { templateId: id } } }));
    go("/workflows");
  };
  return (
    <Page title={id} up={up} tools={<Do label="Delete" confirm={`Delete the template ${id}?`} run={remove} />}>
      <Loaded query={query}>
        {({ templates }) => {
          const template = templates.find((template) => template.id === id);
          return template ? <Editor template={template} /> : <Empty title="There is no such template." />;
        }}
      </Loaded>
    </Page>
  );
}

const editable = ({ steps }: Template): Step[] =>
  steps.map((step, key) => ({
    ...step,
    key,
    needs: step.needs?.map((needed) => steps.findIndex(({ id }) => id === needed)) ?? (key > 0 ? [key - 1] : []),
  }));

function Editor({ template }: { template: Template }) {
  const [status, [, go]] = [useStatus().data, useLocation()];
  const [steps, setSteps] = useState(() => editable(template));
  const finished = steps.map(({ key: _, needs, ...step }) => ({
    ...step,
    needs: steps.filter(({ key }) => needs.includes(key)).map(({ id }) => id),
  }));

  async function save(fields: Fields) {
    const id = template.id || fields.text("name");
    if (!template.id && status?.templates.some((other) => other.id === id)) throw new Error(`There is already a template named ${id}.`);
    const body = { id, description: fields.text("description"), inputs: fields.list("inputs"), steps: finished };
    await ok(api.PUT("/v1/bridge/admin/templates/{templateId}", { params: { path: { templateId: id } }, body }));
    go("/workflows");
  }

  function add() {
    const last = steps.at(-1)!;
    const key = Math.max(...steps.flatMap((step) => [step.key, ...step.needs])) + 1;
    setSteps([...steps, { key, id: `step-${key + 1}`, profile: last.profile, prompt: "", needs: [last.key] }]);
  }

  return (
    <Form
      submit="Save"
      save={save}
      beside={
        <button type="button" onClick={add}>
          Add a step
        </button>
      }
    >
      <Card title="Template">
        <div class="halves">
          {!template.id && <Input label="Name" name="name" {...nameInput} />}
          <Input
            label="Inputs"
            name="inputs"
            defaultValue={template.inputs?.join(", ")}
            hint="The names that a run fills in, between commas."
          />
        </div>
        <TextArea label="Description" name="description" rows={1} defaultValue={template.description} />
        <Graph nodes={finished} />
      </Card>
      {steps.map((step, index) => (
        <StepEditor
          key={step.key}
          step={step}
          earlier={steps.slice(0, index)}
          profiles={status?.profiles ?? []}
          change={(changes) => setSteps((now) => now.map((other) => (other.key === step.key ? { ...other, ...changes } : other)))}
          remove={steps.length > 1 ? () => setSteps(steps.toSpliced(index, 1)) : undefined}
        />
      ))}
    </Form>
  );
}

interface StepProps {
  step: Step;
  earlier: Step[];
  profiles: string[];
  change: (changes: Partial<Step>) => void;
  remove?: () => void;
}

function StepEditor({ step, earlier, profiles, change, remove }: StepProps) {
  const toggle = (key: number) => change({ needs: step.needs.includes(key) ? step.needs.filter((k) => k !== key) : [...step.needs, key] });
  return (
    <Card
      title={`Step ${earlier.length + 1}`}
      tools={
        <button type="button" class="quiet" disabled={!remove} onClick={remove}>
          Remove
        </button>
      }
    >
      <div class="tiles">
        <Input label="Step name" value={step.id} onInput={(event) => change({ id: event.currentTarget.value })} {...nameInput} />
        <Select label="Profile" value={step.profile ?? "default"} options={profiles} onChoose={(profile) => change({ profile })} />
        <Input
          label="Folder"
          placeholder="The run's"
          value={step.folder ?? ""}
          onInput={(event) => change({ folder: event.currentTarget.value })}
        />
      </div>
      <TextArea
        label="Prompt"
        required
        value={step.prompt}
        onInput={(event) => change({ prompt: event.currentTarget.value })}
        hint="{{input.name}} is an input, and {{steps.name}} the answer of a step that this one comes after."
      />
      <div class="row checks">
        {earlier.map(({ key, id }) => (
          <Checkbox key={key} label={`After ${id}`} checked={step.needs.includes(key)} onInput={() => toggle(key)} />
        ))}
        <Checkbox label="Read only" checked={!!step.readOnly} onInput={() => change({ readOnly: !step.readOnly })} />
        <Checkbox label="In a git worktree" checked={!!step.worktree} onInput={() => change({ worktree: !step.worktree })} />
      </div>
    </Card>
  );
}
