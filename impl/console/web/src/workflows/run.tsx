import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { Delete, endedBadly, hasEnded, useRun } from "../bridge/controls";
import { useJob } from "../bridge/job";
import { JobApprovals } from "../bridge/approvals";
import { RunChanges } from "../bridge/diff";
import { Outcome, Trouble, WorkControls } from "../bridge/outcome";
import { useStatus } from "../data";
import { useHolds } from "../session";
import { Do } from "../ui/form";
import { Card, Facts, Loaded, Page } from "../ui/layout";
import { Badge, Prose, Time } from "../ui/text";
import { describe, Graph } from "./graph";
import { StartRun } from "./start";

type Run = Schema["WorkflowRun"];

export function RunPage({ id }: { id: string }) {
  const query = useRun(id);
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
            by {run.scheduleId ? `the schedule ${run.scheduleId}` : run.principal} · <Time at={run.createdAt} />
          </>
        )
      }
      tools={
        run && (
          <>
            <RunControls run={run} />
            <WorkControls of="workflow-runs" work={{ ...run, ...run.outcome, profile: run.template.steps[0]!.profile ?? "default" }} />
            {hasEnded(run.status) && <StartRun label="Run again" templateID={run.template.id} like={run} />}
            <Delete of="workflow-runs" id={id} status={run.status} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {({ error, steps, template, inputs }) => (
          <>
            {error && <p class="notice bad">{error}</p>}
            <Outcome of={run!.outcome ?? {}} />
            <Card title="Steps">
              <Graph running nodes={steps.map((step, index) => ({ ...step, does: describe(template.steps[index]!) }))} />
              <Facts of={Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, <Prose text={value} />]))} />
            </Card>
            {template.worktree && <RunChanges run={run!} />}
            {steps.map((step) =>
              step.jobId ? (
                <Started key={step.id} name={step.id} jobID={step.jobId} shared={!!template.worktree} />
              ) : (
                <NotStarted key={step.id} step={step} run={run!} />
              ),
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function RunControls({ run }: { run: Run }) {
  const { id, status } = run;
  const profiles = useStatus().data?.profiles ?? [];
  if (!useHolds()("control") || run.cancelRequested) return null;

  const control = (verb: "pause" | "resume" | "cancel") => () => ok<unknown>(api.POST(`/v1/bridge/workflow-runs/{id}/${verb}`, byID(id)));
  const failedJobs = run.steps.flatMap((step) => (step.jobId && endedBadly(step.status) ? step.jobId : []));
  // Resuming tries again the steps that could not start. Any other step is carried on by retrying its job.
  async function retry() {
    if (run.error || run.pauseRequested) await control("resume")();
    const { steps } = await ok(api.GET("/v1/bridge/workflow-runs/{id}", byID(id)));
    for (const { jobId, status } of steps) {
      if (jobId && failedJobs.includes(jobId) && endedBadly(status)) await ok(api.POST("/v1/bridge/jobs/{id}/retry", byID(jobId)));
    }
  }
  const mayStart = run.template.steps.every(({ profile = "default" }) => profiles.includes(profile));
  return (
    <>
      {(status === "queued" || status === "running") && <Do label="Pause" run={control("pause")} done="Paused the run." />}
      {status === "paused" && mayStart && <Do label="Resume" run={control("resume")} done="Resumed the run." />}
      {run.blocked && mayStart && run.work !== "discarded" && status !== "pause_requested" && (
        <Do label="Retry" run={retry} done="The run goes on from the steps that failed." />
      )}
      {!hasEnded(status) && (
        <Do label="Cancel" confirm="Cancel this run for good? It cannot be resumed." run={control("cancel")} done="Canceled the run." />
      )}
    </>
  );
}

function Started({ name, jobID, shared }: { name: string; jobID: string; shared: boolean }) {
  const query = useJob(jobID, 3000);
  return (
    <Card title={name} tools={<Link href={`/jobs/${jobID}`}>Open its job</Link>}>
      <Loaded query={query}>
        {(job) => (
          <>
            <div class="row">
              <Badge of={job.status} /> {!shared && job.branch && <code>{job.branch}</code>}
            </div>
            <Trouble job={job} />
            <Prose text={job.writing ?? job.result ?? ""} />
            {job.execution === "approval" && <JobApprovals jobID={jobID} />}
            <Outcome of={shared ? { denials: job.denials } : job} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function NotStarted({ step, run }: { step: Schema["WorkflowStep"]; run: Run }) {
  return (
    <Card title={step.id}>
      <p class="muted">{whyNotStarted(step, run)}</p>
    </Card>
  );
}

function whyNotStarted(step: Schema["WorkflowStep"], run: Run) {
  const unmet = run.steps.filter(({ id, status }) => step.needs.includes(id) && status !== "succeeded");
  if (run.cancelRequested) return "It will not start, since the run was canceled.";
  if (run.blocked) return "No step starts until the run is retried.";
  if (unmet.length > 0) return `It starts after ${unmet.map(({ id }) => id).join(" and ")}.`;
  return "It starts when the run is resumed.";
}
