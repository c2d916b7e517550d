import { api, byID, ok, type Schema } from "../api";
import { useHolds } from "../session";
import { Do } from "../ui/form";
import { hasEnded } from "./controls";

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

/** The choice that a job with a worktree needs before it can be deleted. */
export function WorkControls({ job }: { job: Schema["Job"] }) {
  const holds = useHolds();
  if (!job.branch || !hasEnded(job.status) || !holds("control")) return null;
  const choose = (choice: "keep" | "discard") => () => ok(api.POST(`/v1/bridge/jobs/{id}/${choice}`, byID(job.id)));
  return (
    <>
      {job.worktree && !job.work && <Do label="Keep work" run={choose("keep")} />}
      <Do
        label="Discard work"
        confirm={`Delete the branch ${job.branch} and its worktree, with whatever they hold?`}
        run={choose("discard")}
      />
    </>
  );
}
