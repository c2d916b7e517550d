import { useLocation } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useHolds } from "../session";
import { Do } from "../ui/form";

type Status = Schema["JobStatus"];

const endedBadly = (status: Status) => ["failed", "canceled", "interrupted", "timed_out"].includes(status);

export const hasEnded = (status: Status) => status === "succeeded" || endedBadly(status);

/** Pause, resume and cancel, which jobs and workflow runs share. */
export function Controls({ of, id, status }: { of: "jobs" | "workflow-runs"; id: string; status: Status }) {
  const control = (verb: "pause" | "resume" | "cancel") => () => ok<unknown>(api.POST(`/v1/bridge/${of}/{id}/${verb}`, byID(id)));
  if (!useHolds()("control") || hasEnded(status) || status === "cancel_requested") return null;
  return (
    <>
      {(status === "queued" || status === "running") && <Do label="Pause" run={control("pause")} />}
      {status === "paused" && <Do label="Resume" run={control("resume")} />}
      <Do label="Cancel" run={control("cancel")} />
    </>
  );
}

export function Retry({ job }: { job: Schema["Job"] }) {
  const retry = (inSession: boolean) => () =>
    ok(api.POST("/v1/bridge/jobs/{id}/retry", { ...byID(job.id), body: { continue: inSession } }));
  if (!useHolds()("control") || !endedBadly(job.status)) return null;
  return (
    <>
      <Do label="Retry" run={retry(false)} />
      {job.execution === "agent" && job.sessionId && <Do label="Continue its session" run={retry(true)} />}
    </>
  );
}

export function Delete({ of, id, status }: { of: "jobs" | "workflow-runs"; id: string; status: Status }) {
  const [, go] = useLocation();
  const remove = () => ok(api.DELETE(`/v1/bridge/${of}/{id}`, byID(id))).then(() => go(of === "jobs" ? "/jobs" : "/workflows"));
  if (!useHolds()("owner") || !hasEnded(status)) return null;
  return <Do label="Delete" confirm={`Delete this ${of === "jobs" ? "job and its record" : "run and its jobs"} for good?`} run={remove} />;
}
