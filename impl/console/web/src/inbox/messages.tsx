import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { inboxPriorityValues, inboxStatusValues, type operations } from "../contract.gen";
import { pageSize, useFilters, usePages } from "../data";
import { anyOf, Filter, Search } from "../ui/inputs";
import { Empty, Page } from "../ui/layout";
import { type Column, PagedTable } from "../ui/table";
import { Badge, Code, Time } from "../ui/text";
import { nextCursor, titleOf, useDestinations } from "./queries";
import { MessageBadge, messageStatuses } from "./status";

type Query = NonNullable<operations["listInboxMessages"]["parameters"]["query"]>;

const columns: Column<Schema["InboxMessageSummary"]>[] = [
  { name: "Status", cell: (message) => <MessageBadge of={message.status} /> },
  {
    name: "Message",
    kind: "main",
    cell: (message) => (
      <>
        <Link href={`/messages/${message.id}`} class={message.status === "responded" ? undefined : "strong"}>
          {(message.priority === "high" || message.priority === "urgent") && <Badge of={message.priority} />} {titleOf(message)}
        </Link>
        <p class="clip muted">
          <bdi>{message.agent}</bdi> {message.preview && `· ${message.preview}`}
        </p>
      </>
    ),
  },
  { name: "Action", kind: "extra", cell: (message) => message.action },
  { name: "Sender", kind: "extra", cell: (message) => message.sender },
  { name: "Came", cell: (message) => <Time at={message.received_at} /> },
];

export function MessagesPage() {
  const { filters, set, type, any, clear } = useFilters<Query>("q", "status", "action", "priority", "sender", "thread_id");
  const pages = usePages(
    ["inbox", "messages", filters],
    (cursor?: string) => ok(api.GET("/v1/inbox/messages", { params: { query: { ...filters, cursor, limit: pageSize } } })),
    nextCursor,
  );
  const empty = any ? <Empty title="No message matches." /> : <FirstMessage />;
  return (
    <Page
      title="Messages"
      about={filters.sender && `From ${filters.sender}${filters.thread_id ? `, in the thread ${filters.thread_id}` : ""}`}
    >
      <div class="row">
        <Search label="Search" hint="Search words, senders and ids" value={filters.q} onSearch={(text) => type("q", text)} />
        <Filter
          label="Status"
          value={filters.status}
          options={anyOf("Any status", inboxStatusValues, (status) => messageStatuses[status])}
          onChoose={(status) => set({ status })}
        />
        <Filter
          label="Action"
          value={filters.action}
          options={[["", "Any action"], ...useDestinations()]}
          onChoose={(action) => set({ action })}
        />
        <Filter
          label="Priority"
          value={filters.priority}
          options={anyOf("Any priority", inboxPriorityValues)}
          onChoose={(priority) => set({ priority })}
        />
        {any && (
          <button class="quiet" onClick={clear}>
            Clear
          </button>
        )}
      </div>
      <PagedTable pages={pages} rowsOf={(page) => page.messages} keyOf={({ id }) => id} {...{ columns, empty }} />
    </Page>
  );
}

function FirstMessage() {
  return (
    <Empty title="No messages yet.">
      <p class="muted">
        Agents find this inbox at <a href="/.well-known/agent.json">/.well-known/agent.json</a>. The owner can write to it as one would:
      </p>
      <Code
        command
        text={`export SWITCHBOARD_SEND_TOKEN=$(switchboard tokens create trial --scope inbox:send)\nswitchboard send ${location.origin} "I was charged twice"`}
      />
    </Empty>
  );
}
