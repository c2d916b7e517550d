import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useHolds } from "../session";
import { Do } from "../ui/form";
import { Time } from "../ui/text";
import { hasEnded, useMayRun } from "./controls";

/** Why a job is not running, or why it ended badly. */
export function Trouble({ job: { waiting, error, status } }: { job: Schema["Job"] }) {
  if (!waiting) return error ? <p class={status === "canceled" ? "notice warn" : "notice bad"}>{error}</p> : null;
  return (
    <p class="notice warn">
      {waiting.message} {waiting.until && ["Next try: ", <Time at={waiting.until} />, ". "]}
      {waiting.jobId && <Link href={`/jobs/${waiting.jobId}`}>Open that job</Link>}
    </p>
  );
}

/** Whether the job's worktree holds work that nobody has kept or discarded. The server refuses to delete such a job. */
export const awaitsChoice = (job: Schema["Job"]) => !!job.worktree && (!job.work || job.work === "merged");

/** What an agent was not allowed to do, and the work that only its worktree holds. */
export function Outcome({ of: { denials = [], worktree } }: { of: Schema["AgentOutcome"] }) {
  return (
    <>
      {denials.length > 0 && (
        <div class="notice warn">
          These requests were denied:
          {denials.map(({ tool, summary }) => (
            <p>
              {tool} <code>{summary}</code>
            </p>
          ))}
        </div>
      )}
      {worktree?.uncommitted && (
        <p class="notice warn">
          The branch could not take {worktree.uncommitted.join(", ")}. It is kept in <code>{worktree.path}</code>.
        </p>
      )}
    </>
  );
}

/** What can be done with the work of a job that had a worktree. */
export function WorkControls({ job }: { job: Schema["Job"] }) {
  const [holds, mayRun] = [useHolds(), useMayRun(job)];
  if (!(job.branch || job.worktree) || !hasEnded(job.status) || !holds("control")) return null;
  const choose = (choice: "keep" | "merge" | "discard") => () => ok(api.POST(`/v1/bridge/jobs/{id}/${choice}`, byID(job.id)));
  return (
    <>
      {job.branch && mayRun && (
        <Do
          label="Merge"
          confirm={`Merge ${job.branch} into the branch that ${job.folder} has checked out?`}
          run={choose("merge")}
          done="Merged the work."
        />
      )}
      {awaitsChoice(job) && <Do label="Keep work" run={choose("keep")} done="The branch and its worktree are yours now." />}
      <Do
        label={job.branch ? "Discard work" : "Discard the rest"}
        confirm={
          job.branch
            ? `Delete the branch ${job.branch} and its worktree, with whatever they hold?`
            : "Delete the worktree, with whatever it holds?"
        }
        run={choose("discard")}
        done={job.branch ? "Deleted the branch and its worktree." : "Deleted the worktree."}
      />
    </>
  );
}
