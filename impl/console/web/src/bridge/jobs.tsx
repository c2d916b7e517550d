import { Link, useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { jobStatusValues } from "../contract.gen";
import { pageSize, useFilters, usePages, useStatus } from "../data";
import { between, count } from "../format";
import { useHolds } from "../session";
import { anyOf, Checkbox, Filter, Form, Input, Search, Select, TextArea } from "../ui/form";
import { DialogButton, Empty, Loaded, Page } from "../ui/layout";
import { type Column, Pager, Table } from "../ui/table";
import { Badge, Code, Time } from "../ui/text";
import { hasEnded } from "./controls";
import { preferred } from "./overview";

const columns: Column<Schema["Job"]>[] = [
  { name: "Status", cell: (job) => <Badge of={job.status} /> },
  { name: "Prompt", kind: "main", cell: (job) => <Link href={`/jobs/${job.id}`}>{job.prompt.trim().slice(0, 200) || "No text"}</Link> },
  { name: "Kind", kind: "extra", cell: (job) => job.execution },
  { name: "Profile", kind: "extra", cell: (job) => job.profile },
  { name: "Caller", kind: "extra", cell: (job) => job.principal },
  { name: "Tokens", kind: "extra", cell: (job) => !!job.usage?.total_tokens && count(job.usage.total_tokens) },
  { name: "Took", kind: "extra", cell: (job) => hasEnded(job.status) && between(job.createdAt, job.updatedAt) },
  { name: "Made", cell: (job) => <Time at={job.createdAt} /> },
];

export function JobsPage() {
  const holds = useHolds();
  const profiles = useStatus().data?.profiles ?? [];
  const { filters, set, any, clear } = useFilters<{ status: Schema["JobStatus"]; profile: string; principal: string }>(
    "status",
    "profile",
    "principal",
  );
  const query = { ...filters, status: filters.status && [filters.status], order: "desc", limit: pageSize } as const;
  const pages = usePages(
    ["jobs", filters],
    (after?: string) => ok(api.GET("/v1/bridge/jobs", { params: { query: { ...query, after } } })),
    (page) => page.nextCursor,
  );
  const empty = any ? (
    <Empty title="No job matches." />
  ) : (
    <Empty title="No jobs yet. Every call becomes one.">
      <Code command text={`switchboard ask "Name three rivers"\nswitchboard run "Add a test for the date parser"`} />
    </Empty>
  );
  return (
    <Page title="Jobs" tools={holds("submit") && <NewJob profiles={profiles} />}>
      <div class="row">
        <Filter
          label="Status"
          value={filters.status}
          options={anyOf("Any status", jobStatusValues)}
          onChoose={(status) => set({ status })}
        />
        <Filter
          label="Profile"
          value={filters.profile}
          options={[["", "Any profile"], ...profiles]}
          onChoose={(profile) => set({ profile })}
        />
        {holds("owner") && <Search label="Caller" value={filters.principal} onSearch={(principal) => set({ principal })} />}
        {any && (
          <button class="quiet" onClick={clear}>
            Clear
          </button>
        )}
      </div>
      <Loaded query={pages.query}>{({ jobs }) => <Table rows={jobs} keyOf={(job) => job.id} {...{ columns, empty }} />}</Loaded>
      <Pager {...pages} />
    </Page>
  );
}

export const folderHint = "On the server. Left empty, it is the profile's workspace or a new scratch folder.";

function NewJob({ profiles }: { profiles: string[] }) {
  const [, go] = useLocation();
  return (
    <DialogButton primary label="New agent job" title="New agent job">
      <Form
        submit="Start"
        save={async (fields) => {
          const body: Schema["JobRequest"] = {
            prompt: fields.text("task"),
            profile: fields.text("profile"),
            folder: fields.optional("folder"),
            worktree: fields.checked("worktree"),
            readOnly: fields.checked("readOnly"),
          };
          go(`/jobs/${(await ok(api.POST("/v1/bridge/jobs", { body }))).id}`);
        }}
      >
        <TextArea label="Task" name="task" required />
        <Select label="Profile" name="profile" value={preferred(profiles)} options={profiles} />
        <Input label="Folder" name="folder" hint={folderHint} />
        <Checkbox label="Work in a git worktree" name="worktree" hint="Its changes go to a branch of their own." />
        <Checkbox label="Read only" name="readOnly" />
      </Form>
    </DialogButton>
  );
}
