import { api, ok, type Schema } from "../api";
import { useData, usePages } from "../data";
import { duration, words } from "../format";
import { isObject, parseExactly } from "../json";
import { Card, Disclosure, Loaded } from "../ui/layout";
import { Pager } from "../ui/table";
import { Badge, Json, Prose, statusName, toneOf } from "../ui/text";

type Tool = Schema["ToolObservation"];

/** The newest part of what a job did. */
export function Timeline({ job: { id, folder } }: { job: Schema["Job"] }) {
  const pages = usePages(
    ["job", id, "timeline"],
    (before) =>
      ok(
        api.GET("/v1/bridge/jobs/{id}/timeline", { params: { path: { id }, query: { before: Number(before) || undefined, limit: 100 } } }),
      ),
    (page) => page.earlier,
    "before",
  );
  return (
    <Card title="Timeline">
      <Pager pages={pages} names={["Later", "Earlier"]} />
      <Loaded query={pages.query}>
        {({ rows }) => (
          <ol class="timeline">
            {rows.map(({ entry, tool, subject }) => (
              <li key={entry.id} class={toneOf(tool?.status ?? entry.data.status ?? "")}>
                <time class="muted" dateTime={entry.createdAt} title={new Date(entry.createdAt).toLocaleString()}>
                  {new Date(entry.createdAt).toLocaleTimeString(undefined, { hour12: false })}
                </time>
                {tool ? (
                  <ToolUse tool={tool} subject={folder ? subject?.replaceAll(`${folder}/`, "") : subject} />
                ) : (
                  <Entry entry={entry} />
                )}
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}

const happenings: Record<string, string> = {
  "job.session": "opened a session",
  "job.message": "got a follow-up",
  "job.approval": "a request",
  "job.work": "its work",
  "job.denial": "was denied",
  "job.compaction": "shortened its history",
  "job.changes": "recorded its changes",
};

function Entry({ entry: { type, data } }: { entry: Schema["AuditEntry"] }) {
  if (type === "job.progress") return <Prose text={data.text ?? ""} />;
  if (type === "job.moved") return <p class="muted">{`moved from ${data.fromProfile} to ${data.profile}`}</p>;
  const what = happenings[type] ?? (type.startsWith("job.") ? statusName(type.slice("job.".length)) : words(type.replace(".", " ")));
  const state = (type === "job.approval" || type === "job.work") && [data.status, data.by].filter(Boolean).join(" by ");
  return <p class="muted">{[what, state, data.name, data.text, data.error ?? words(data.errorCode ?? "")].filter(Boolean).join(": ")}</p>;
}

function ToolUse({ tool, subject }: { tool: Tool; subject?: string }) {
  const summary = (
    <>
      <span class="strong">{tool.name ?? "Tool"}</span>
      {subject && <code>{subject}</code>}
      {tool.parentToolUseId && <span class="muted">by a subagent</span>}
      {tool.status !== "succeeded" && <Badge of={tool.status} />}
      {tool.durationMs !== undefined && <span class="muted">{duration(tool.durationMs)}</span>}
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Payloads tool={tool} />
    </Disclosure>
  );
}

/** What a tool was asked and what it answered. The request does not tell what became of a file: Changes does. */
function Payloads({ tool: { jobId, id, status } }: { tool: Tool }) {
  const params = { path: { id: jobId, tool: id } };
  const query = useData(["tool", id, status], () =>
    ok(api.GET("/v1/bridge/jobs/{id}/tools/{tool}", { params, parseAs: "text" })).then(parseExactly<Tool>),
  );
  return (
    <Loaded query={query}>
      {({ input, output }) => {
        const parts = [...Object.entries(isObject(input) ? input : { input }), ["output", output] as const];
        return parts.map(
          ([name, value]) =>
            value !== undefined && (
              <div>
                <small>{words(name)}</small>
                <Json of={value} />
              </div>
            ),
        );
      }}
    </Loaded>
  );
}
