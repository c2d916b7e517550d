import { Link, useLocation, useSearchParams } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { preferred } from "../bridge/overview";
import { useData, useStatus } from "../data";
import { type Condition, Editor, type Version, versionFrom } from "../ui/editor";
import { type Fields, useField } from "../ui/entered";
import { Do } from "../ui/form";
import { Checkbox, Input, nameInput, TextArea } from "../ui/inputs";
import { Card, Loaded, Page } from "../ui/layout";
import { describe, Graph } from "./graph";
import { StepFields } from "./step";
import { editable, finished, type Step, withNewStep } from "./steps";

type Template = Schema["Template"];

const route = "/v1/bridge/admin/templates/{templateId}";
const up: [string, string] = ["Workflows", "/workflows"];

export function NewTemplatePage() {
  const from = useSearchParams()[0].get("from");
  const starters = useData(["starters"], () => ok(api.GET("/v1/bridge/admin/template-starters")));
  const status = useStatus();
  const chosen = starters.data?.templates.find(({ id }) => id === from);
  const plain = (profile: string): Template => ({
    id: "",
    inputs: ["task"],
    steps: [
      { id: "write", profile, prompt: "{{input.task}}" },
      { id: "review", profile, prompt: "Review this work:\n\n{{steps.write}}", readOnly: true },
    ],
  });
  return (
    <Page title="New template" up={up}>
      <Loaded query={starters.data ? status : { error: starters.error }}>
        {({ profiles }) => (
          <>
            <div class="row">
              Start from:
              {starters.data?.templates.map(({ id, description }) => (
                <Link class="button" href={`/workflows/new?from=${id}`} title={description}>
                  {id}
                </Link>
              ))}
            </div>
            <TemplateEditor
              key={from}
              keep={chosen ? `template-from.${from}` : "template"}
              load={async () => ({ value: chosen ? { ...chosen, id: "" } : plain(preferred(profiles)) })}
            />
          </>
        )}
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
  worktree: fields.checked("worktree") || undefined,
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
  const [shared] = useField("worktree", !!template.worktree);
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
        <Checkbox
          label="One git worktree for the whole run"
          name="worktree"
          defaultChecked={!!template.worktree}
          hint="Each step sees the work of those before it. A merge needs this."
        />
        <Graph nodes={finished(steps).map((step) => ({ ...step, does: describe(step) }))} />
      </Card>
      {steps.map((step, index) => (
        <StepFields key={step.key} {...{ step, index, steps, setSteps, shared }} />
      ))}
      <div class="row">
        <button type="button" onClick={() => setSteps(withNewStep(steps))}>
          Add a step
        </button>
      </div>
    </>
  );
}
