import { useState } from "preact/hooks";
import { api, byID, ok, type Schema } from "../api";
import { type Loading, useData } from "../data";
import { count, plural } from "../format";
import { Search } from "../ui/inputs";
import { Card, Disclosure, Loaded } from "../ui/layout";
import { Badge } from "../ui/text";

/** So many files, and lines of one file, are drawn before the reader asks for more. */
const filesAtOnce = 100;
const linesAtOnce = 2000;

/** The files that a job changed, as git compared them. */
export function Changes({ job }: { job: Schema["Job"] }) {
  // Each reading runs git, so it follows the job's status and a slow clock, not every event.
  const query = useData(["diff", job.id, job.status, job.ranMs, job.work], () => ok(api.GET("/v1/bridge/jobs/{id}/diff", byID(job.id))), {
    refetchInterval: job.status === "running" && 5000,
    placeholderData: (earlier) => earlier,
    gcTime: 0,
  });
  return <DiffCard query={query} />;
}

/** The same for the worktree that a run's steps share. */
export function RunChanges({ run }: { run: Schema["WorkflowRun"] }) {
  const key = ["diff", run.id, run.steps.map(({ status }) => status), run.work];
  const query = useData(key, () => ok(api.GET("/v1/bridge/workflow-runs/{id}/diff", byID(run.id))), {
    refetchInterval: run.steps.some(({ status, execution }) => status === "running" && execution !== "approval") && 5000,
    placeholderData: (earlier) => earlier,
    gcTime: 0,
  });
  return <DiffCard query={query} />;
}

function DiffCard({ query }: { query: Loading<Schema["Diff"]> }) {
  const diff = query.data;
  const changed = diff && new Set(diff.files.map(({ path }) => path)).size + (diff.more ?? 0);
  return (
    <Card title="Changes" tools={!!changed && <span class="muted">{plural(changed, "file")} changed</span>}>
      <Loaded query={query}>{(diff) => <Files diff={diff} />}</Loaded>
    </Card>
  );
}

function Files({ diff: { files, more, unknown } }: { diff: Schema["Diff"] }) {
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(filesAtOnce);
  const matching = files.filter(({ path }) => path.toLowerCase().includes(search.toLowerCase()));
  const rounds = [...new Set(files.map(({ attemptId }) => attemptId))];
  return (
    <>
      {unknown && <p class="notice warn">{unknown}</p>}
      {!unknown && !files.length && <p class="muted">No file has changed. Those that git ignores are not compared.</p>}
      {files.length > 10 && (
        <div class="row">
          <Search label="Find a file" value={search} onSearch={setSearch} />
        </div>
      )}
      {matching.slice(0, limit).map((file) => (
        <File
          key={`${file.attemptId} ${file.path}`}
          file={file}
          round={rounds.length > 1 ? rounds.indexOf(file.attemptId) + 1 : undefined}
          startsOpen={files.length <= 5}
        />
      ))}
      {matching.length > limit && <button onClick={() => setLimit(limit * 3)}>Show more of the {count(matching.length)} files</button>}
      {!!more && <p class="muted">{plural(more, "more file")} changed, too many to list.</p>}
    </>
  );
}

const omissions = { binary: "It is binary, or over 1 MiB.", too_large: "The changes are too many to show them all." };

function File({ file, round, startsOpen }: { file: Schema["FileChange"]; round?: number; startsOpen: boolean }) {
  const summary = (
    <>
      <code>{file.path}</code>
      {file.status !== "modified" && <Badge of={file.status} />}
      {file.omitted !== "binary" && <span class="muted">{`+${file.additions} −${file.deletions}`}</span>}
      {round && <small>round {round}</small>}
    </>
  );
  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      {file.patch ? <Patch patch={file.patch} /> : <p class="muted">{file.omitted ? omissions[file.omitted] : "No line has changed."}</p>}
    </Disclosure>
  );
}

function Patch({ patch }: { patch: string }) {
  const [limit, setLimit] = useState(linesAtOnce);
  const lines = patch.replace(/\n$/, "").split("\n");
  return (
    <>
      <pre class="diff" tabIndex={0}>
        {lines
          .slice(0, limit)
          .map((line) => (line[0] === "+" ? <ins>{line}</ins> : line[0] === "-" ? <del>{line}</del> : <span>{line}</span>))}
      </pre>
      {lines.length > limit && <button onClick={() => setLimit(Infinity)}>Show all {count(lines.length)} lines</button>}
    </>
  );
}
