import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useData } from "../data";
import { between, count } from "../format";
import { useHolds } from "../session";
import { Bubble } from "../ui/chat";
import { Form, TextArea } from "../ui/form";
import { Card, Disclosure, Facts, Loaded, Page } from "../ui/layout";
import { Badge, Json, Time } from "../ui/text";
import { Controls, Delete, hasEnded, Retry } from "./controls";
import { Outcome, WorkControls } from "./outcome";
import { Timeline } from "./timeline";

type Job = Schema["Job"];

export function JobPage({ id }: { id: string }) {
  const query = useData(["job", id], () => ok(api.GET("/v1/bridge/jobs/{id}", byID(id))));
  const job = query.data;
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
            {job.execution} on {job.profile} · <Time at={job.createdAt} />
          </>
        )
      }
      tools={
        job && (
          <>
            <Controls of="jobs" id={id} status={job.status} />
            <Retry job={job} />
            <WorkControls job={job} />
            {!job.workflowRunId && <Delete of="jobs" id={id} status={job.status} />}
          </>
        )
      }
    >
      <Loaded query={query}>
        {(job) => (
          <>
            {job.waiting && <p class="notice warn">{job.waiting.message}</p>}
            {job.error && !job.waiting && <p class={job.status === "canceled" ? "notice warn" : "notice bad"}>{job.error}</p>}
            <Outcome of={job} />
            <div class="beside">
              <div class="stack">
                <Conversation job={job} />
                <Timeline jobID={id} folder={job.folder} />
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
  const holds = useHolds();
  return (
    <Card title="Conversation">
      {job.execution === "inference" && (
        <Disclosure summary="The whole request">
          <Input jobID={job.id} />
        </Disclosure>
      )}
      {job.messages.map(({ id, role, text, createdAt }) => (
        <Bubble
          key={id}
          mine={role === "user"}
          text={text}
          head={[role === "user" ? job.principal : job.profile, " · ", <Time at={createdAt} />]}
        />
      ))}
      {job.pendingMessages.map(({ id, text }) => (
        <Bubble key={id} mine text={text} head="Waiting for its turn" />
      ))}
      {job.execution === "agent" && holds("submit") && (
        <Form
          submit="Send"
          clears
          save={(fields) => ok(api.POST("/v1/bridge/jobs/{id}/messages", { ...byID(job.id), body: { text: fields.text("text") } }))}
        >
          <TextArea label="Follow up" name="text" rows={2} required />
        </Form>
      )}
    </Card>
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
          Took: hasEnded(job.status) && between(job.createdAt, job.updatedAt),
          Tokens:
            usage?.total_tokens &&
            `${count(usage.prompt_tokens)} in (${count(cachedTokens)} cached), ${count(usage.completion_tokens)} out`,
          "Next try": job.waiting?.until && <Time at={job.waiting.until} />,
          Error: job.errorCode,
          Folder: job.folder && <code>{job.folder}</code>,
          Branch: job.branch && <code>{job.branch}</code>,
          Session: job.sessionId && <code>{job.sessionId}</code>,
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
            attempts.map(({ id, status, createdAt, updatedAt }, index) => (
              <div key={id} class="row spread">
                <span>
                  {index + 1}. <Badge of={status} />
                </span>
                <span class="muted">
                  {status !== "running" && `${between(createdAt, updatedAt)} · `} <Time at={createdAt} />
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
