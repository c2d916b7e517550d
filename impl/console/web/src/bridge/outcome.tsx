import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useStatus } from "../data";
import { useHolds } from "../session";
import { Do } from "../ui/form";
import { Time } from "../ui/text";
import { hasEnded } from "./controls";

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
export const awaitsChoice = (job: Work) => !!job.worktree && (!job.work || job.work === "merged");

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

type Work = Pick<Schema["Job"], "id" | "status" | "profile" | "branch" | "worktree" | "work">;

/** What can be done with the work of a job or a run that had a worktree. */
export function WorkControls({ of, work }: { of: "jobs" | "workflow-runs"; work: Work }) {
  const [holds, mayRun] = [useHolds(), useStatus().data?.agentProfiles?.includes(work.profile)];
  if (!(work.branch || work.worktree) || !hasEnded(work.status) || !holds("control")) return null;
  const choose = (choice: "keep" | "merge" | "discard") => () => ok<unknown>(api.POST(`/v1/bridge/${of}/{id}/${choice}`, byID(work.id)));
  return (
    <>
      {work.branch && mayRun && (
        <Do
          label="Merge"
          confirm={`Merge ${work.branch} into the branch that its folder has checked out?`}
          run={choose("merge")}
          done="Merged the work."
        />
      )}
      {awaitsChoice(work) && <Do label="Keep work" run={choose("keep")} done="The branch and its worktree are yours now." />}
      <Do
        label={work.branch ? "Discard work" : "Discard the rest"}
        confirm={
          work.branch
            ? `Delete the branch ${work.branch} and its worktree, with whatever they hold?`
            : "Delete the worktree, with whatever it holds?"
        }
        run={choose("discard")}
        done={work.branch ? "Deleted the branch and its worktree." : "Deleted the worktree."}
      />
    </>
  );
}

/** The button that deletes the folder which was made for a job. */
export function DiscardScratch({ job }: { job: Schema["Job"] }) {
  if (!useHolds()("control") || !job.scratch || !job.folder || job.work === "discarded" || !hasEnded(job.status)) return null;
  const discard = () => ok(api.POST("/v1/bridge/jobs/{id}/discard", byID(job.id)));
  return <Do label="Discard files" confirm={`Delete ${job.folder}, with whatever it holds?`} run={discard} done="Deleted the folder." />;
}
