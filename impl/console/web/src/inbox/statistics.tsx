import { api, ok, type Schema } from "../api";
import { useData, useFilters } from "../data";
import { count, duration } from "../format";
import { Filter } from "../ui/inputs";
import { Empty, Loaded, Page } from "../ui/layout";
import { type Column, Table } from "../ui/table";

const meanOf = ({ mean_response_seconds: seconds }: { mean_response_seconds?: number }) => (seconds ? duration(seconds * 1000) : "");

const byPerson: Column<Schema["InboxResponderCounts"]>[] = [
  { name: "Who", kind: "main", cell: ({ name }) => <bdi>{name}</bdi> },
  { name: "Responses", cell: ({ responses }) => count(responses) },
  { name: "First to answer", kind: "extra", cell: ({ first_responses }) => count(first_responses) },
  { name: "Late", kind: "extra", cell: ({ late }) => count(late) },
  { name: "Mean time", cell: meanOf },
];

const byAction: Column<Schema["InboxCounts"]>[] = [
  { name: "Action", kind: "main", cell: ({ action }) => action },
  { name: "Messages", cell: ({ received }) => count(received) },
  { name: "Answered", kind: "extra", cell: ({ responded }) => count(responded) },
  { name: "Mean time", cell: meanOf },
];

const periods = ["1", "7", "30", "365"].map((days) => [days, days === "1" ? "Today" : `${days} days`] as const);

export function StatisticsPage() {
  const { filters, set } = useFilters<{ days: string }>("days");
  const days = filters.days ?? "30";
  const query = useData(["stats", "inbox", days], () => ok(api.GET("/v1/inbox/stats", { params: { query: { days: Number(days) } } })));
  return (
    <Page
      title="Statistics"
      about="Who has answered, and how long after a message came."
      tools={<Filter label="Period" value={days} options={periods} onChoose={(days) => set({ days })} />}
    >
      <Loaded query={query}>
        {({ responders = [], actions }) => (
          <>
            <Table rows={responders} keyOf={({ name }) => name} columns={byPerson} empty={<Empty title="Nobody has answered yet." />} />
            <Table rows={actions} keyOf={({ action }) => action!} columns={byAction} empty={null} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
