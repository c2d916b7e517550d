import { Link, useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { folderHint } from "../bridge/jobs";
import { pageSize, usePages, useStatus } from "../data";
import { useHolds } from "../session";
import { Form, Input, TextArea } from "../ui/form";
import { Card, DialogButton, Empty, Loaded, Page } from "../ui/layout";
import { type Column, Pager, Table } from "../ui/table";
import { Badge, Time } from "../ui/text";

const columns: Column<Schema["WorkflowRun"]>[] = [
  { name: "Status", cell: (run) => <Badge of={run.status} /> },
  {
    name: "Run",
    kind: "main",
    cell: (run) => (
      <Link href={`/workflows/runs/${run.id}`}>
        {run.template.id} <span class="muted">{Object.values(run.inputs).join(" · ").slice(0, 200)}</span>
      </Link>
    ),
  },
  { name: "Steps", kind: "extra", cell: ({ steps }) => `${steps.filter((step) => step.status === "succeeded").length} of ${steps.length}` },
  { name: "Caller", kind: "extra", cell: (run) => run.principal },
  { name: "Started", cell: (run) => <Time at={run.createdAt} /> },
];

export function WorkflowsPage() {
  const pages = usePages(
    ["runs"],
    (after?: string) => ok(api.GET("/v1/bridge/workflow-runs", { params: { query: { after, limit: pageSize } } })),
    (page) => page.nextCursor,
  );
  const create = useHolds()("owner") && (
    <Link class="button primary" href="/workflows/new">
      New template
    </Link>
  );
  return (
    <Page title="Workflows" tools={create}>
      <Loaded query={useStatus()}>
        {({ templates }) =>
          templates.length ? (
            <div class="tiles">
              {templates.map((template) => (
                <Template key={template.id} template={template} />
              ))}
            </div>
          ) : (
            <Empty title="No templates yet.">
              <p class="muted">A template chains agent jobs: one CLI writes a change, and the other reviews it.</p>
            </Empty>
          )
        }
      </Loaded>
      <h2>Runs</h2>
      <Loaded query={pages.query}>
        {({ runs }) => <Table rows={runs} keyOf={(run) => run.id} columns={columns} empty={<Empty title="Nothing has run yet." />} />}
      </Loaded>
      <Pager {...pages} />
    </Page>
  );
}

function Template({ template: { id, description, inputs, steps } }: { template: Schema["TemplateOutline"] }) {
  const [holds, [, go]] = [useHolds(), useLocation()];
  return (
    <Card title={id}>
      {description && <p>{description}</p>}
      <p class="muted">{steps.map((step) => step.id).join(" · ")}</p>
      <div class="row">
        {holds("workflows") && (
          <DialogButton label="Run" title={`Run ${id}`}>
            <Form
              submit="Start"
              save={async (fields) => {
                const values = Object.fromEntries(inputs.map((name) => [name, fields.raw(`input.${name}`)]));
                const body = { templateId: id, inputs: values, folder: fields.optional("folder") };
                go(`/workflows/runs/${(await ok(api.POST("/v1/bridge/workflow-runs", { body }))).id}`);
              }}
            >
              {inputs.map((name) => (
                <TextArea key={name} label={name} name={`input.${name}`} />
              ))}
              <Input label="Folder" name="folder" hint={folderHint} />
            </Form>
          </DialogButton>
        )}
        {holds("owner") && (
          <Link class="button" href={`/workflows/templates/${id}`}>
            Edit
          </Link>
        )}
      </div>
    </Card>
  );
}
