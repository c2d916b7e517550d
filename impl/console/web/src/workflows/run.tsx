import { api, byID, ok, type Schema } from "../api";
import { Controls, Delete } from "../bridge/controls";
import { Outcome } from "../bridge/outcome";
import { useData } from "../data";
import { Card, Facts, Loaded, Page } from "../ui/layout";
import { Badge, Prose, Time } from "../ui/text";
import { Graph } from "./graph";

export function RunPage({ id }: { id: string }) {
  const query = useData(["runs", id], () => ok(api.GET("/v1/bridge/workflow-runs/{id}", byID(id))));
  const run = query.data;
  return (
    <Page
      title={run ? `Run of ${run.template.id}` : "Run"}
      up={["Workflows", "/workflows"]}
      about={
        run && (
          <>
            <span role="status">
              <Badge of={run.status} />
            </span>
            by {run.principal} · <Time at={run.createdAt} />
          </>
        )
      }
      tools={
        run && (
          <>
            <Controls of="workflow-runs" id={id} status={run.status} />
            <Delete of="workflow-runs" id={id} status={run.status} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {({ error, steps, template, inputs }) => (
          <>
            {error && <p class="notice bad">{error}</p>}
            <Card title="Steps">
              <Graph
                running
                nodes={steps.map((step) => ({ ...step, profile: template.steps.find(({ id }) => id === step.id)?.profile }))}
              />
              <Facts of={Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, <Prose text={value} />]))} />
            </Card>
            {steps.map((step) => step.jobId && <StepResult key={step.id} step={step} jobID={step.jobId} />)}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function StepResult({ step, jobID }: { step: Schema["WorkflowStep"]; jobID: string }) {
  const { data } = useData(["step", jobID, step.status], () => ok(api.GET("/v1/bridge/jobs/{id}/result", byID(jobID))));
  const text = data?.result ?? data?.error;
  return text ? (
    <Card title={step.id} tools={data?.branch && <code>{data.branch}</code>}>
      <Prose text={text} />
      {data && <Outcome of={data} />}
    </Card>
  ) : null;
}
