import { useEffect } from "preact/hooks";
import { api, ok, type Schema } from "./api";
import { cache } from "./data";
import { readEvents } from "./stream";

/** However busy the server is, a page reloads its data no more often than this. */
const refreshEveryMs = 700;
const reconnectAfterMs = 2000;

/** Keeps the jobs and runs on the page fresh. A hidden tab hangs up, since a browser has only six connections to a server. */
export function useLiveUpdates(enabled: boolean) {
  useEffect(() => {
    if (!enabled) return;
    let connection = new AbortController();
    const restart = () => {
      connection.abort();
      connection = new AbortController();
      if (!document.hidden) void follow(connection.signal);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      connection.abort();
    };
  }, [enabled]);
}

async function follow(signal: AbortSignal) {
  while (!signal.aborted) {
    try {
      const { eventCursor } = await ok(api.GET("/v1/bridge/status", { signal }));
      const header = { "Last-Event-ID": eventCursor };
      const body = await ok(api.GET("/v1/bridge/events", { params: { header }, parseAs: "stream", signal }));
      void cache.invalidateQueries({ queryKey: ["job"] }); // for what happened before the cursor
      changed(null);
      await readEvents(body, (data) => changed((JSON.parse(data) as Schema["Event"]).jobId));
    } catch {
      // The page's own queries report a server that has gone.
    }
    await new Promise((resolve) => setTimeout(resolve, reconnectAfterMs));
  }
}

const followAnyJob = new Set<unknown>(["jobs", "runs", "approvals", "status"]);

let changedJobs: Set<unknown> | undefined;

function changed(jobID: string | null) {
  if (!changedJobs) {
    const jobs = (changedJobs = new Set());
    setTimeout(() => {
      changedJobs = undefined;
      void cache.invalidateQueries({
        predicate: ({ queryKey: [kind, id] }) => (kind === "job" ? jobs.has(id) : followAnyJob.has(kind)),
      });
    }, refreshEveryMs);
  }
  changedJobs.add(jobID);
}
