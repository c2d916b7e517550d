import { api, ok, type Schema } from "../api";
import { useData, useFilters } from "../data";
import { count, duration, plural } from "../format";
import { InboxChart } from "../inbox/chart";
import { useHolds } from "../session";
import { Chart } from "../ui/chart";
import { Filter } from "../ui/inputs";
import { Loaded } from "../ui/layout";

const [minute, hour, day] = [60, 3600, 86_400];

const ranges = {
  "Last hour": { step: 2 * minute, count: 30 },
  "Last 24 hours": { step: hour, count: 24 },
  "Last 7 days": { step: 6 * hour, count: 28 },
  "Last 30 days": { step: day, count: 30 },
};

/** The start of the first period, such that the last holds the present and each begins at a round local time. */
function firstStart({ step, count }: { step: number; count: number }) {
  const midnight = new Date().setHours(0, 0, 0, 0);
  const periodsToday = Math.floor((Date.now() - midnight) / 1000 / step);
  return new Date(midnight + (periodsToday - count + 1) * step * 1000).toISOString();
}

export function Activity() {
  const { filters, set } = useFilters<{ period: keyof typeof ranges }>("period");
  const name = filters.period && Object.hasOwn(ranges, filters.period) ? filters.period : "Last 24 hours";
  const range = ranges[name];
  const stats = useData(["stats", name], () =>
    ok(api.GET("/v1/bridge/stats", { params: { query: { ...range, since: firstStart(range) } } })),
  );
  const holds = useHolds();
  return (
    <>
      <div class="row spread">
        <h2>Activity</h2>
        <Filter label="Period" value={name} options={Object.keys(ranges)} onChoose={(period) => set({ period })} />
      </div>
      <div class="halves">
        <Loaded query={stats}>{({ periods }) => <JobCharts periods={periods} step={range.step} />}</Loaded>
        {holds("inbox:manage") && <InboxChart />}
      </div>
    </>
  );
}

function JobCharts({ periods, step }: { periods: Schema["JobPeriod"][]; step: number }) {
  type Period = Schema["JobPeriod"];
  const style: Intl.DateTimeFormatOptions =
    step < hour
      ? { timeStyle: "short" }
      : step < day
        ? { weekday: "short", hour: "numeric", minute: "2-digit" }
        : { month: "short", day: "numeric" };
  const bars = (values: (p: Period) => [number, number], says: (p: Period) => string) =>
    periods.map((p) => ({ label: new Date(p.start).toLocaleString(undefined, style), values: values(p), says: says(p) }));
  const sum = (of: (p: Period) => number) => count(periods.reduce((total, p) => total + of(p), 0));
  const latest = periods.findLast((p) => p.medianLatencyMs)?.medianLatencyMs;
  return (
    <>
      <Chart
        title="Calls"
        total={sum((p) => p.jobs)}
        series={["calls", "failed"]}
        alarming
        format={count}
        bars={bars(
          (p) => [p.jobs - p.failed, p.failed],
          (p) => `${plural(p.jobs, "call")}, ${count(p.failed)} failed`,
        )}
      />
      <Chart
        title="Tokens"
        total={sum((p) => p.inputTokens + p.outputTokens)}
        series={["input", "output"]}
        format={count}
        bars={bars(
          (p) => [p.inputTokens, p.outputTokens],
          (p) => `${count(p.inputTokens)} in (${count(p.cachedTokens)} cached), ${count(p.outputTokens)} out`,
        )}
      />
      <Chart
        title="Latest latency"
        total={latest ? duration(latest) : "–"}
        series={["median", "95th percentile"]}
        format={duration}
        bars={bars(
          ({ medianLatencyMs: median = 0, p95LatencyMs: p95 = 0 }) => [median, p95 - median],
          ({ medianLatencyMs: median = 0, p95LatencyMs: p95 }) =>
            p95 ? `median ${duration(median)}, 95th ${duration(p95)}` : "no answers",
        )}
      />
    </>
  );
}
