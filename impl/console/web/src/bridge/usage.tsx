import { api, ok, type Schema } from "../api";
import { useData, useFilters } from "../data";
import { count, plural } from "../format";
import { Chart } from "../ui/chart";
import { Filter } from "../ui/inputs";
import { Card, Loaded, Page } from "../ui/layout";
import { type Column, Table } from "../ui/table";
import { Time } from "../ui/text";

type Row = Schema["UsageRow"];

const periods = { "Last 7 days": 7, "Last 30 days": 30, "Last 90 days": 90 };

/** The last few days in UTC, oldest first. */
const lastDays = (days: number) =>
  Array.from({ length: days }, (_, index) => new Date(Date.now() - (days - 1 - index) * 86_400_000).toISOString().slice(0, 10));

interface Scope {
  since?: string;
  principal?: string;
  profile?: string;
}

const useUsage = (by: Schema["UsageGroup"], scope: Scope) =>
  useData(["stats", "usage", by, scope], () => ok(api.GET("/v1/bridge/usage", { params: { query: { by, ...scope } } })));

export function UsagePage() {
  const { filters, set } = useFilters<{ period: keyof typeof periods; principal: string; profile: string }>(
    "period",
    "principal",
    "profile",
  );
  const { principal, profile } = filters;
  const period = filters.period && Object.hasOwn(periods, filters.period) ? filters.period : "Last 30 days";
  const days = lastDays(periods[period]);
  const [everything, scope] = [{ since: days[0] }, { since: days[0], principal, profile }];
  const keysOf = (report?: Schema["UsageReport"]) => report?.rows.map(({ key }) => key) ?? [];
  const [callers, profiles] = [keysOf(useUsage("principal", everything).data), keysOf(useUsage("profile", everything).data)];
  return (
    <Page title="Usage" about="The sum over all attempts, by days in UTC. It stays when jobs are deleted.">
      <div class="row">
        <Filter label="Period" value={period} options={Object.keys(periods)} onChoose={(period) => set({ period })} />
        <Filter label="Caller" value={principal} options={[["", "Any caller"], ...callers]} onChoose={(principal) => set({ principal })} />
        <Filter label="Profile" value={profile} options={[["", "Any profile"], ...profiles]} onChoose={(profile) => set({ profile })} />
      </div>
      <Loaded query={useUsage("day", scope)}>{(report) => <Days {...{ report, days }} />}</Loaded>
      <Shares title="Caller" by="principal" scope={scope} />
      <Shares title="Profile" by="profile" scope={scope} />
      <Shares title="Model" by="model" scope={scope} />
    </Page>
  );
}

function Days({ report: { rows, total, budget, spent }, days }: { report: Schema["UsageReport"]; days: string[] }) {
  const none = { calls: 0, failed: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  const bars = (values: (row: Row) => [number, number], says: (row: Row) => string) =>
    days.map((day) => {
      const row = rows.find(({ key }) => key === day) ?? { key: day, ...none };
      return { label: day, values: values(row), says: says(row) };
    });
  return (
    <>
      {budget && spent && (
        <Card title="Your budget">
          <Spending {...{ budget, spent }} />
        </Card>
      )}
      <div class="halves">
        <Chart
          title="Calls"
          total={count(total.calls)}
          series={["answered", "failed"]}
          alarming
          format={count}
          bars={bars(
            (row) => [row.calls - row.failed, row.failed],
            (row) => `${plural(row.calls, "call")}, ${count(row.failed)} failed`,
          )}
        />
        <Chart
          title="Tokens"
          total={count(total.inputTokens + total.outputTokens)}
          series={["input", "output"]}
          format={count}
          bars={bars(
            (row) => [row.inputTokens, row.outputTokens],
            (row) => `${count(row.inputTokens)} in (${count(row.cachedTokens)} cached), ${count(row.outputTokens)} out`,
          )}
        />
      </div>
    </>
  );
}

function Shares({ title, by, scope }: { title: string; by: Schema["UsageGroup"]; scope: Scope }) {
  const columns: Column<Row>[] = [
    { name: title, kind: "main", cell: (row) => row.key },
    { name: "Calls", cell: (row) => count(row.calls) },
    { name: "Failed", kind: "extra", cell: (row) => count(row.failed) },
    { name: "Input", cell: (row) => count(row.inputTokens) },
    { name: "Cached", kind: "extra", cell: (row) => count(row.cachedTokens) },
    { name: "Output", cell: (row) => count(row.outputTokens) },
  ];
  return (
    <Loaded query={useUsage(by, scope)}>
      {({ rows }) => <Table rows={rows} keyOf={(row) => row.key} columns={columns} empty={null} />}
    </Loaded>
  );
}

/** How much of a budget is spent. */
export function Spending({ budget, spent }: { budget: Schema["Budget"]; spent: Schema["Spent"] }) {
  return (
    <>
      {(["calls", "tokens"] as const).map((unit) => {
        const limit = budget[unit];
        return (
          limit && (
            <label key={unit} class="quota">
              <small>
                {count(spent[unit])} of {count(limit)} {unit} a {budget.per}, resets <Time at={spent.resetsAt} />
              </small>
              <progress value={spent[unit]} max={limit} class={spent[unit] >= 0.9 * limit ? "high" : undefined} />
            </label>
          )
        );
      })}
    </>
  );
}
