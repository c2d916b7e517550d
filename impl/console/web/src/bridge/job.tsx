import { Link } from "wouter-preact";
import { api, byID, ok, type Once, type Schema } from "../api";
import { useData } from "../data";
import { between, count, duration, words } from "../format";
import { useHolds } from "../session";
import { Bubble } from "../ui/chat";
import type { Fields } from "../ui/entered";
import { Form } from "../ui/form";
import { Checkbox, TextArea } from "../ui/inputs";
import { Card, Disclosure, Facts, Loaded, Page } from "../ui/layout";
import { Badge, Elapsed, Json, Time } from "../ui/text";
import { JobApprovals } from "./approvals";
import { Delete, JobControls, sessionOf, useMayRun, useRun } from "./controls";
import { Changes } from "./diff";
import { awaitsChoice, DiscardScratch, Outcome, Trouble, WorkControls } from "./outcome";
import { Timeline } from "./timeline";

type Job = Schema["Job"];

/** The text that an agent is in the middle of writing makes no events, so a running job is read often. */
export const useJob = (id: string, whileRunningMs = 1000) =>
  useData(["job", id], () => ok(api.GET("/v1/bridge/jobs/{id}", byID(id))), {
    refetchInterval: ({ state }) => (state.data?.status === "running" ? whileRunningMs : 5000),
  });

export function JobPage({ id }: { id: string }) {
  const query = useJob(id);
  const job = query.data;
  const run = useRun(job?.workflowRunId);
  return (
    <Page
      title={job?.prompt.trim().split("\n")[0]?.slice(0, 200) || "Job"}
      up={["Jobs", "/jobs"]}
      about={
        job && (
          <>
            <span role="status">
              <Badge of={job.status} />
            </span>
            {job.execution} on {job.profile}
            {job.askedProfile && `, in place of ${job.askedProfile}`} · <Time at={job.createdAt} />
          </>
        )
      }
      tools={
        job && (
          <>
            <JobControls job={job} />
            {!run.data?.template.worktree && <WorkControls of="jobs" work={job} />}
            <DiscardScratch job={job} />
            {!job.workflowRunId && !awaitsChoice(job) && (
              <Delete of="jobs" id={id} status={job.status} leaves={job.scratch && job.work !== "discarded" ? job.folder : job.branch} />
            )}
          </>
        )
      }
    >
      <Loaded query={query}>
        {(job) => (
          <>
            <Trouble job={job} />
            {(job.approvals === "ask" || job.execution === "approval") && <JobApprovals jobID={id} />}
            <Outcome of={job} />
            <div class="beside">
              <div class="stack">
                <Conversation job={job} />
                {["agent", "command", "merge"].includes(job.execution) && <Changes job={job} />}
                <Timeline job={job} />
              </div>
              <div class="stack">
                <Details job={job} />
                <Attempts jobID={id} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Conversation({ job }: { job: Job }) {
  return (
    <Card title="Conversation">
      {job.execution === "inference" && (
        <Disclosure summary="The whole request">
          <Input jobID={job.id} />
        </Disclosure>
      )}
      {job.messages.map(({ id, role, author, text, createdAt }) => (
        <Bubble
          key={id}
          mine={role === "user"}
          text={text}
          head={[role === "user" ? (author ?? job.principal) : job.profile, " · ", <Time at={createdAt} />]}
        />
      ))}
      {job.writing && <Bubble text={job.writing} head={`${job.profile} · writing`} />}
      {job.pendingMessages.map(({ id, text }) => (
        <Bubble key={id} mine text={text} head="Waiting for its turn" />
      ))}
      {job.execution === "agent" && !job.workflowRunId && <FollowUp job={job} />}
    </Card>
  );
}

const notNow: Partial<Record<Job["status"], string>> = {
  paused: "A paused job takes no follow-up. Resume it first.",
  pause_requested: "The job is pausing.",
  cancel_requested: "The job is stopping.",
};

function FollowUp({ job }: { job: Job }) {
  const { id, status } = job;
  const [holds, mayRun] = [useHolds(), useMayRun(job)];
  if (!holds("submit") || !mayRun) return null;
  const send = (fields: Fields, header: Once) =>
    ok(
      api.POST("/v1/bridge/jobs/{id}/messages", {
        params: { path: { id }, header },
        body: { text: fields.text("text"), now: fields.checked("now") },
      }),
    );
  return (
    <Form keep={`follow-up.${id}`} submit="Send" save={send} done="Sent the follow-up." unavailable={notNow[status]}>
      <TextArea label="Follow up" name="text" rows={2} required />
      {status === "running" && (
        <Checkbox label="Say it now" name="now" hint="The agent stops what it is doing, and goes on with this in mind." />
      )}
    </Form>
  );
}

function Input({ jobID }: { jobID: string }) {
  const query = useData(["input", jobID], () => ok(api.GET("/v1/bridge/jobs/{id}/input", byID(jobID))));
  return <Loaded query={query}>{(input) => <Json of={input} />}</Loaded>;
}

function Details({ job }: { job: Job }) {
  const { usage, cachedTokens = 0, subagents = {} } = job;
  return (
    <Card title="Details">
      <Facts
        of={{
          ID: <code>{job.id}</code>,
          Caller: job.principal,
          "Ran for": job.ranMs && job.status !== "running" && duration(job.ranMs),
          Tokens:
            usage?.total_tokens &&
            `${count(usage.prompt_tokens)} in (${count(cachedTokens)} cached), ${count(usage.completion_tokens)} out`,
          "Error code": job.errorCode && <code>{job.errorCode}</code>,
          Folder: job.folder && <code>{job.folder}</code>,
          Branch: job.branch && <code>{job.branch}</code>,
          Work: job.work,
          Given: job.given?.join(", "),
          Allowed: job.allow && <code>{job.allow.join(", ")}</code>,
          Fallbacks: job.fallbacks?.join(", "),
          Session: sessionOf(job) && <code>{sessionOf(job)}</code>,
          Workflow: job.workflowRunId && <Link href={`/workflows/runs/${job.workflowRunId}`}>step {job.stepId}</Link>,
          Compactions: job.compactions,
          Subagents:
            Object.keys(subagents).length && Object.values(subagents).map((s) => <p>{[s.description, " ", <Badge of={s.status} />]}</p>),
        }}
      />
    </Card>
  );
}

function Attempts({ jobID }: { jobID: string }) {
  const query = useData(["job", jobID, "attempts"], () => ok(api.GET("/v1/bridge/jobs/{id}/attempts", byID(jobID))));
  return (
    <Card title="Attempts">
      <Loaded query={query}>
        {({ attempts }) =>
          attempts.length ? (
            attempts.map(({ id, status, profile, errorCode, createdAt, updatedAt }, index) => (
              <div key={id} class="row spread">
                <span>
                  {index + 1}. <Badge of={status} /> {profile} {errorCode && <span class="muted">{words(errorCode)}</span>}
                </span>
                <span class="muted">
                  {status === "running" ? <Elapsed since={createdAt} /> : between(createdAt, updatedAt)} · <Time at={createdAt} />
                </span>
              </div>
            ))
          ) : (
            <p class="muted">It has not started.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
