import { Link, useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { jobStatusValues } from "../contract.gen";
import { pageSize, useFilters, usePages, useStatus } from "../data";
import { count, duration } from "../format";
import { useHolds } from "../session";
import { base64Of, readFiles } from "../ui/files";
import { Form } from "../ui/form";
import { anyOf, Checkbox, Filter, Input, Search, Select, TextArea } from "../ui/inputs";
import { DialogButton, Empty, Page } from "../ui/layout";
import { type Column, PagedTable } from "../ui/table";
import { Badge, Code, Time } from "../ui/text";
import { failures, hasEnded } from "./controls";
import { preferred } from "./overview";

const columns: Column<Schema["Job"]>[] = [
  { name: "Status", cell: (job) => <Badge of={job.status} /> },
  {
    name: "Prompt",
    kind: "main",
    cell: (job) => (
      <Link href={`/jobs/${job.id}`} title={job.waiting?.message}>
        {job.prompt.trim().slice(0, 200) || "No text"} {job.waiting && <span class="muted">· {job.waiting.message}</span>}
      </Link>
    ),
  },
  { name: "Kind", kind: "extra", cell: (job) => job.execution },
  { name: "Profile", kind: "extra", cell: (job) => job.profile },
  { name: "Caller", kind: "extra", cell: (job) => job.principal },
  { name: "Tokens", kind: "extra", cell: (job) => !!job.usage?.total_tokens && count(job.usage.total_tokens) },
  { name: "Ran for", kind: "extra", cell: (job) => hasEnded(job.status) && !!job.ranMs && duration(job.ranMs) },
  { name: "Made", cell: (job) => <Time at={job.createdAt} /> },
];

interface Filters {
  q: string;
  status: Schema["JobStatus"];
  profile: string;
  principal: string;
}

export function JobsPage() {
  const holds = useHolds();
  const { profiles = [], agentProfiles = [] } = useStatus().data ?? {};
  const { filters, set, type, any, clear } = useFilters<Filters>("q", "status", "profile", "principal");
  const status = filters.status === "failed" ? failures : filters.status && [filters.status];
  const pages = usePages(
    ["jobs", filters],
    (after) => ok(api.GET("/v1/bridge/jobs", { params: { query: { ...filters, status, order: "desc", limit: pageSize, after } } })),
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
    <Page title="Jobs" tools={holds("submit") && agentProfiles.length > 0 && <NewJob profiles={agentProfiles} />}>
      <div class="row">
        <Search label="Search" hint="Search prompts, callers and ids" value={filters.q} onSearch={(text) => type("q", text)} />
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
        {holds("owner") && <Search label="Caller" value={filters.principal} onSearch={(text) => type("principal", text)} />}
        {any && (
          <button class="quiet" onClick={clear}>
            Clear
          </button>
        )}
      </div>
      <PagedTable pages={pages} rowsOf={(page) => page.jobs} keyOf={(job) => job.id} {...{ columns, empty }} />
    </Page>
  );
}

export const folderHint = "On the server. Left empty, it is the profile's workspace or a new scratch folder.";

function NewJob({ profiles }: { profiles: string[] }) {
  const [, go] = useLocation();
  return (
    <DialogButton primary label="New agent job" title="New agent job">
      <Form
        keep="job"
        submit="Start"
        done="Started the job."
        save={async (fields, header) => {
          const given = await readFiles(fields.files("files"));
          const isPicture = ({ file }: { file: File }) => /^image\/(png|jpeg|gif|webp)$/.test(file.type);
          const body: Schema["JobRequest"] = {
            prompt: fields.text("prompt"),
            profile: fields.text("profile"),
            folder: fields.optional("folder"),
            worktree: fields.checked("worktree"),
            readOnly: fields.checked("readOnly"),
            fallback: fields.checked("fallback"),
            approvals: fields.checked("ask") ? "ask" : "deny",
            images: given.filter(isPicture).map(({ url }) => url),
            files: given.filter((one) => !isPicture(one)).map(({ file, url }) => ({ name: file.name, data: base64Of(url) })),
          };
          go(`/jobs/${(await ok(api.POST("/v1/bridge/jobs", { params: { header }, body }))).id}`);
        }}
      >
        <TextArea label="Task" name="prompt" required />
        <Input label="Pictures and files" name="files" type="file" multiple />
        <Select label="Profile" name="profile" defaultValue={preferred(profiles)} options={profiles} />
        <Input label="Folder" name="folder" hint={folderHint} />
        <Checkbox label="Work in a git worktree" name="worktree" hint="Its changes go to a branch of their own." />
        <Checkbox label="Read only" name="readOnly" />
        <Checkbox label="Fall back" name="fallback" hint="If the profile's quota runs out, one of its fallbacks takes over." />
        <Checkbox label="Ask me" name="ask" defaultChecked hint="Otherwise whatever needs a permission is denied." />
      </Form>
    </DialogButton>
  );
}
