import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { pageSize, usePages, useStatus } from "../data";
import { useHolds } from "../session";
import { Card, Empty, Loaded, Page } from "../ui/layout";
import { type Column, PagedTable } from "../ui/table";
import { Badge, Time } from "../ui/text";
import { StartRun } from "./start";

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
              <p class="muted">
                A template chains steps: one CLI writes a change, your tests check it, the other reviews it, and you merge it.
              </p>
            </Empty>
          )
        }
      </Loaded>
      <section class="stack">
        <h2 tabIndex={-1}>Runs</h2>
        <PagedTable
          pages={pages}
          rowsOf={(page) => page.runs}
          keyOf={(run) => run.id}
          columns={columns}
          empty={<Empty title="Nothing has run yet." />}
        />
      </section>
    </Page>
  );
}

function Template({ template: { id, description, steps } }: { template: Schema["TemplateOutline"] }) {
  const holds = useHolds();
  return (
    <Card title={id}>
      {description && <p>{description}</p>}
      <p class="muted">{steps.map((step) => step.id).join(" · ")}</p>
      <div class="row">
        <StartRun label="Run" templateID={id} />
        {holds("owner") && (
          <Link class="button" href={`/workflows/templates/${id}`}>
            Edit
          </Link>
        )}
      </div>
    </Card>
  );
}
