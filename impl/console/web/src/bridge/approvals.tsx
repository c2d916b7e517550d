import type { ComponentChildren } from "preact";
import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { approvalStatusValues } from "../contract.gen";
import { useData, useFilters, usePages, useStatus } from "../data";
import { useHolds } from "../session";
import { type Fields, useField } from "../ui/entered";
import { Do, Form } from "../ui/form";
import { Filter, Input, TextArea } from "../ui/inputs";
import { Card, Empty, Loaded, Page } from "../ui/layout";
import { KeepsHeight, Release, useHeld } from "../ui/steady";
import { Pager } from "../ui/table";
import { Badge, Prose, Time } from "../ui/text";

type Approval = Schema["Approval"];

const list = (query: { status?: Approval["status"]; jobId?: string; limit?: number; after?: string }) =>
  ok(api.GET("/v1/bridge/approvals", { params: { query } }));

/** How many requests wait, for the menu. */
export function WaitingCount() {
  const page = useData(["approvals", "count"], () => list({ status: "waiting", limit: 20 })).data;
  if (!page?.approvals.length) return null;
  return <Badge of="waiting" says={`${page.approvals.length}${page.nextCursor ? "+" : ""}`} />;
}

export function ApprovalsPage() {
  const { filters, set } = useFilters<{ status: Approval["status"] }>("status");
  const status = filters.status ?? "waiting";
  const pages = usePages(
    ["approvals", "list", status],
    (after) => list({ status, after, limit: 20 }),
    (page) => page.nextCursor,
  );
  const empty = (
    <Empty title={`No request is ${status}.`}>
      <p class="muted">
        An agent asks here when its <Link href="/jobs">job</Link> needs a permission or an answer.
      </p>
    </Empty>
  );
  return (
    <Page
      title="Approvals"
      about="What agents have asked."
      tools={<Filter label="Status" value={status} options={approvalStatusValues} onChoose={(status) => set({ status })} />}
    >
      <Loaded query={pages.query}>{({ approvals }) => <Queue key={pages.place} approvals={approvals} empty={empty} withLinks />}</Loaded>
      <Pager pages={pages} />
    </Page>
  );
}

/** The requests of one job that wait, on its own page. */
export function JobApprovals({ jobID }: { jobID: string }) {
  const query = useData(["job", jobID, "approvals"], () => list({ status: "waiting", jobId: jobID }));
  return query.data ? <Queue approvals={query.data.approvals} /> : null;
}

/** A card stays where it is until the user asks, so that the next request never slides under a click. */
function Queue({ approvals, empty, withLinks }: { approvals: Approval[]; empty?: ComponentChildren; withLinks?: boolean }) {
  const held = useHeld(approvals, ({ id }) => id, true);
  if (!held.shown.length) return <>{empty}</>;
  return (
    <>
      {held.shown.map(({ key, row, gone }) => (
        <KeepsHeight key={key}>
          <Request asked={row} gone={gone} withLink={withLinks} />
        </KeepsHeight>
      ))}
      <Release held={held} />
    </>
  );
}

function Request({ asked, gone, withLink }: { asked: Approval; gone: boolean; withLink?: boolean }) {
  const { id, jobId, kind, tool } = asked;
  // A request that has left the list has been decided, or has only moved to the next page. Its job's requests tell which.
  const ofJob = useData(["approvals", "of", jobId], () => list({ jobId, limit: 200 }), { enabled: gone }).data;
  const approval = ofJob?.approvals.find((other) => other.id === id) ?? asked;
  const job = useData(["job", jobId], () => ok(api.GET("/v1/bridge/jobs/{id}", byID(jobId))), { enabled: !!withLink }).data;
  return (
    <Card
      title={{ question: "The agent has a question", permission: `The agent asks to use ${tool}`, step: `The step ${tool} asks` }[kind]}
      tools={<Badge of={approval.status} />}
    >
      <p class="muted clip">
        {approval.principal} on {approval.profile} · <Time at={approval.createdAt} />
        {withLink && [
          " · ",
          job?.workflowRunId ? (
            <Link href={`/workflows/runs/${job.workflowRunId}`}>Open the run and its changes</Link>
          ) : (
            <Link href={`/jobs/${jobId}`}>{job?.prompt.slice(0, 100) || "Open the job"}</Link>
          ),
        ]}
      </p>
      <pre class="request" dir="ltr">
        {asked.detail ?? asked.summary}
      </pre>
      {approval.status === "waiting" ? <Decide approval={approval} /> : <Decided approval={approval} />}
    </Card>
  );
}

const unanswered: Partial<Record<Approval["status"], string>> = {
  expired: "Nobody answered in time, which counts as a no.",
  withdrawn: "Its job was stopped while this waited. If it goes on, it asks again.",
};

function Decided({ approval: { status, decidedBy, forJob, answer } }: { approval: Approval }) {
  return (
    <>
      <p>{unanswered[status] ?? `${decidedBy} ${status} this${forJob ? ", and its kind for the job" : ""}.`}</p>
      {answer && <Prose text={answer} />}
    </>
  );
}

function Decide({ approval: { id, kind, profile, options, covers, expiresAt } }: { approval: Approval }) {
  const [holds, status] = [useHolds(), useStatus().data];
  if (!holds("owner") && !(holds("submit") && status?.agentProfiles?.includes(profile))) {
    return <p class="muted">Only someone who may run agents on {profile} can answer this.</p>;
  }
  const approve = (body: Schema["ApproveRequest"]) => ok(api.POST("/v1/bridge/approvals/{id}/approve", { ...byID(id), body }));
  const deny = (reason?: string) => ok(api.POST("/v1/bridge/approvals/{id}/deny", { ...byID(id), body: { reason } }));
  const deadline = (
    <span class="muted">
      It is denied by itself <Time at={expiresAt} />.
    </span>
  );
  if (kind === "question") {
    const decline = <Do label="Do not answer" run={() => deny()} done="The agent goes on without an answer." />;
    const save = (fields: Fields) => approve({ answer: fields.text("answer") });
    return (
      <Form keep={`approval.${id}`} submit="Answer" save={save} done="Sent the answer." beside={[decline, deadline]}>
        <Suggestions options={options} />
        <TextArea label="Your answer" name="answer" rows={2} required />
      </Form>
    );
  }
  return (
    <>
      <div class="row">
        <Do label={kind === "step" ? "Approve" : "Allow once"} run={() => approve({})} done="Allowed it." />
        {covers && <Do label="Allow its kind for this job" run={() => approve({ forJob: true })} done="Allowed its kind." />}
        {covers && <code>{covers.join(", ")}</code>}
      </div>
      <Form keep={`approval.${id}`} submit="Deny" save={(fields) => deny(fields.optional("reason"))} done="Denied it." beside={deadline}>
        <Input
          label="Reason to deny it"
          name="reason"
          hint={kind === "step" ? "The run then fails." : "The agent is told this, and goes on."}
        />
      </Form>
    </>
  );
}

function Suggestions({ options = [] }: { options?: string[] }) {
  const [, setAnswer] = useField("answer", "");
  return (
    <div class="row">
      {options.map((option) => (
        <button type="button" onClick={() => setAnswer(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}
