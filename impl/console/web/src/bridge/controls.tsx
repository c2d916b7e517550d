import { useLocation } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useData, useStatus } from "../data";
import { useHolds } from "../session";
import { Do, Form } from "../ui/form";
import { Select } from "../ui/inputs";
import { DialogButton } from "../ui/layout";

type Status = Schema["JobStatus"];
type Job = Schema["Job"];

/** What the charts and the filter both count as failed. */
export const failures: Status[] = ["failed", "interrupted", "timed_out"];

export const endedBadly = (status?: Status) => status === "canceled" || failures.some((failure) => failure === status);

export const hasEnded = (status: Status) => status === "succeeded" || endedBadly(status);

export const sessionOf = (job: Job) => job.sessionId ?? job.agentSession;

export const useRun = (id = "") =>
  useData(["runs", "one", id], () => ok(api.GET("/v1/bridge/workflow-runs/{id}", byID(id))), { enabled: !!id });

/** Whether the caller's token may still start this job. */
export function useMayRun(job: Job) {
  const status = useStatus().data;
  return !!(["inference", "channel"].includes(job.execution) ? status?.profiles : status?.agentProfiles)?.includes(job.profile);
}

export function JobControls({ job }: { job: Job }) {
  const { id, status } = job;
  const holds = useHolds();
  const run = useRun(job.workflowRunId).data;
  const gate = useStatus().data?.scheduler.gates.find(({ reason, profiles }) => reason === job.hold && profiles.includes(job.profile));
  const runAllows = !job.workflowRunId || (run && !run.cancelRequested && !run.pauseRequested);
  const mayStart = useMayRun(job) && runAllows && run?.work !== "discarded";
  if (!holds("control")) return null;

  const control = (verb: "pause" | "resume" | "cancel") => () => ok<unknown>(api.POST(`/v1/bridge/jobs/{id}/${verb}`, byID(id)));
  const retry = (inSession: boolean) => () => ok(api.POST("/v1/bridge/jobs/{id}/retry", { ...byID(id), body: { continue: inSession } }));
  const heldByQuota = (job.hold === "quota" || job.hold === "reserve") && gate;
  return (
    <>
      {(status === "queued" || status === "running") && <Do label="Pause" run={control("pause")} done="Paused the job." />}
      {status === "paused" && mayStart && !heldByQuota && <Do label="Resume" run={control("resume")} done="Resumed the job." />}
      {!hasEnded(status) && (heldByQuota || job.waiting?.reason === "quota") && <LiftHold />}
      {(status === "paused" || status === "queued" || endedBadly(status)) && mayStart && holds("submit") && <Move job={job} />}
      {!hasEnded(status) && status !== "cancel_requested" && (
        <Do
          label="Cancel"
          confirm="Cancel this job? Follow-ups that are waiting are dropped."
          run={control("cancel")}
          done="Canceled the job."
        />
      )}
      {endedBadly(status) && mayStart && <Do label="Retry" run={retry(false)} done="The job starts again." />}
      {endedBadly(status) && mayStart && job.execution === "agent" && sessionOf(job) && (
        <Do label="Continue its session" run={retry(true)} done="The job goes on in its session." />
      )}
    </>
  );
}

function Move({ job: { id, execution, profile } }: { job: Job }) {
  const status = useStatus().data;
  const others = ({ inference: status?.inferenceProfiles, agent: status?.agentProfiles } as Partial<Record<Job["execution"], string[]>>)[
    execution
  ]?.filter((name) => name !== profile);
  if (!others?.length) return null;
  return (
    <DialogButton label="Move" title="Go on with another profile">
      <Form
        keep={`move.${id}`}
        submit="Move the job"
        done="Moved the job."
        save={(fields) => ok(api.POST("/v1/bridge/jobs/{id}/move", { ...byID(id), body: { profile: fields.text("profile") } }))}
      >
        <Select
          label="Profile"
          name="profile"
          options={others}
          defaultValue={others[0]}
          hint={execution === "agent" ? "The new agent works in the same folder, and is told what was done." : undefined}
        />
      </Form>
    </DialogButton>
  );
}

/** Opens the quota gates, for an owner who knows that the limit has gone. */
export function LiftHold() {
  const queuePaused = useStatus().data?.scheduler.paused;
  if (!useHolds()("owner")) return null;
  return (
    <Do
      label="Lift the hold"
      confirm={`Try every job that a quota holds now? Any that meets the limit is held again.${queuePaused ? " This also resumes the queue." : ""}`}
      run={() => ok(api.POST("/v1/bridge/admin/resume", { body: { openGates: true } }))}
      done="Lifted the hold."
    />
  );
}

/** `leaves` names a folder or a branch that outlasts the deletion. */
export function Delete({ of, id, status, leaves }: { of: "jobs" | "workflow-runs"; id: string; status: Status; leaves?: string }) {
  const [, go] = useLocation();
  const [what, list] = of === "jobs" ? ["job and its record", "/jobs"] : ["run and its jobs", "/workflows"];
  const remove = () => ok(api.DELETE(`/v1/bridge/${of}/{id}`, byID(id))).then(() => go(list, { replace: true }));
  if (!useHolds()("owner") || !hasEnded(status)) return null;
  const question = `Delete this ${what} for good?` + (leaves ? ` Any work in ${leaves} stays.` : "");
  return <Do label="Delete" confirm={question} run={remove} done={`Deleted the ${what}.`} />;
}
