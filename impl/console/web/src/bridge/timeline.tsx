import { api, ok, type Schema } from "../api";
import { useData, usePages } from "../data";
import { duration, plural, words } from "../format";
import { parseExactly } from "../json";
import { Card, Disclosure, Loaded } from "../ui/layout";
import { Pager } from "../ui/table";
import { Badge, Json, Prose, toneOf } from "../ui/text";
import { changedLines, Diff } from "./diff";

type Tool = Schema["ToolObservation"];

/** A tool use has the id of the audit entry that requested it, so one cursor pages both. */
async function loadPage(id: string, after?: number) {
  const options = { params: { path: { id }, query: { after, limit: 200 } } };
  const audit = await ok(api.GET("/v1/bridge/jobs/{id}/audit", options));
  const { tools } = await ok(api.GET("/v1/bridge/jobs/{id}/tools", options));
  return { ...audit, tools: new Map(tools.map((tool) => [tool.id, tool])) };
}

export function Timeline({ jobID, folder }: { jobID: string; folder?: string }) {
  const pages = usePages(
    ["job", jobID, "timeline"],
    (after?: number) => loadPage(jobID, after),
    (page) => page.nextCursor,
  );
  const summary = pages.query.data?.summary;
  const counts = !!summary?.tools && `${plural(summary.tools, "tool")}, ${plural(summary.changedFiles, "file")} changed`;
  return (
    <Card title="Timeline" tools={<span class="muted">{counts}</span>}>
      <Loaded query={pages.query}>
        {({ entries, tools }) => (
          <ol class="timeline">
            {entries.map((entry) => {
              const tool = tools.get(entry.id);
              return (
                entry.type !== "tool.finished" && (
                  <li key={entry.id} class={toneOf(tool?.status ?? entry.data.status ?? "")}>
                    <time class="muted" dateTime={entry.createdAt} title={new Date(entry.createdAt).toLocaleString()}>
                      {new Date(entry.createdAt).toLocaleTimeString(undefined, { hour12: false })}
                    </time>
                    {tool ? <ToolUse tool={tool} folder={folder} /> : <Entry entry={entry} />}
                  </li>
                )
              );
            })}
          </ol>
        )}
      </Loaded>
      <Pager {...pages} names={["Earlier", "Later"]} />
    </Card>
  );
}

function Entry({ entry: { type, data } }: { entry: Schema["AuditEntry"] }) {
  if (type === "job.progress") return <Prose text={data.text ?? ""} />;
  const said = [words(type.replace(/^job\./, "").replace(".", " ")), data.name, data.text, data.error];
  return <p class="muted">{said.filter(Boolean).join(": ")}</p>;
}

function ToolUse({ tool, folder }: { tool: Tool; folder?: string }) {
  const path = tool.file?.path;
  const summary = (
    <>
      <span class="strong">{tool.name ?? "Tool"}</span>
      {path && <code>{path.startsWith(`${folder}/`) ? path.slice(`${folder}/`.length) : path}</code>}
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

function Payloads({ tool: { jobId, id, status } }: { tool: Tool }) {
  const params = { path: { id: jobId, tool: id } };
  const query = useData(["tool", id, status], () =>
    ok(api.GET("/v1/bridge/jobs/{id}/tools/{tool}", { params, parseAs: "text" })).then(parseExactly<Tool>),
  );
  return (
    <Loaded query={query}>
      {(tool) => {
        const lines = changedLines(tool);
        return (
          <>
            {lines ? <Diff lines={lines} /> : tool.input !== undefined && <Json of={tool.input} />}
            {tool.output !== undefined && !(lines && tool.status === "succeeded") && (
              <>
                <small>Output</small>
                <Json of={tool.output} />
              </>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
