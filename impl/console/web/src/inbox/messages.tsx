import { Paperclip } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { inboxPriorityValues, inboxStatusValues, type operations } from "../contract.gen";
import { pageSize, useFilters, usePages } from "../data";
import { anyOf, Filter, Search } from "../ui/inputs";
import { Empty, Loaded, Page } from "../ui/layout";
import { type Column, Pager, Table } from "../ui/table";
import { Badge, Code, Time } from "../ui/text";
import { nextCursor, titleOf, useDestinations, useQueue } from "./queries";
import { BulkChanges } from "./queue";
import { MessageBadge, messageStatuses } from "./status";

type Query = NonNullable<operations["listInboxMessages"]["parameters"]["query"]>;
type Message = Schema["InboxMessageSummary"];

/** The parts of the queue. Each has the oldest message first, unless another order is chosen. */
const views = {
  open: { name: "Open", query: { open: true } },
  mine: { name: "Mine", query: { open: true, assignee: "me" } },
  unassigned: { name: "Unassigned", query: { open: true, assignee: "none" } },
  overdue: { name: "Overdue", query: { overdue: true } },
} satisfies Record<string, { name: string; query: Query }>;

type View = keyof typeof views;

const columns: Column<Message>[] = [
  { name: "Status", cell: (message) => <MessageBadge of={message} /> },
  {
    name: "Message",
    kind: "main",
    cell: (message) => (
      <>
        <Link href={`/messages/${message.id}`} class={message.open ? "strong" : undefined}>
          {(message.priority === "high" || message.priority === "urgent") && <Badge of={message.priority} />} {titleOf(message)}
        </Link>
        <p class="clip muted">
          {!!message.attachment_count && <Paperclip class="inline" role="img" aria-label="It has files" />} <bdi>{message.agent}</bdi>{" "}
          {message.preview && `· ${message.preview}`}
        </p>
      </>
    ),
  },
  { name: "Assignee", kind: "extra", cell: (message) => <bdi>{message.assignee}</bdi> },
  { name: "Action", kind: "extra", cell: (message) => message.action },
  { name: "Sender", kind: "extra", cell: (message) => message.sender },
  { name: "Came", cell: (message) => <Time at={message.received_at} /> },
];

export function MessagesPage() {
  const names = ["view", "order", "q", "status", "action", "priority", "sender", "thread_id"] as const;
  const { filters, set, type, any, clear } = useFilters<Query & { view: View }>(...names);
  const { view, order = view ? "oldest" : "newest", ...chosen } = filters;
  const query: Query = { ...chosen, ...(view && views[view]?.query), order };
  const pages = usePages(
    ["inbox", "messages", query],
    (cursor?: string) => ok(api.GET("/v1/inbox/messages", { params: { query: { ...query, cursor, limit: pageSize } } })),
    nextCursor,
  );
  const queue = useQueue().data;
  const empty = any ? <Empty title="No message matches." /> : <FirstMessage />;
  return (
    <Page
      title="Messages"
      about={filters.sender && `From ${filters.sender}${filters.thread_id ? `, in the thread ${filters.thread_id}` : ""}`}
    >
      <div class="row" role="group" aria-label="View">
        <button aria-pressed={!view} onClick={() => set({ view: "" })}>
          All
        </button>
        {(Object.keys(views) as View[]).map((each) => (
          <button key={each} aria-pressed={each === view} onClick={() => set({ view: each })}>
            {views[each].name} {queue && <span class="muted">{queue[each]}</span>}
          </button>
        ))}
      </div>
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
        <Filter
          label="Order"
          value={order}
          options={[
            ["newest", "Newest first"],
            ["oldest", "Oldest first"],
          ]}
          onChoose={(order) => set({ order })}
        />
        {any && (
          <button class="quiet" onClick={clear}>
            Clear
          </button>
        )}
      </div>
      <Loaded query={pages.query}>{({ messages }) => <Choosable key={pages.place} messages={messages} empty={empty} />}</Loaded>
      <Pager pages={pages} names={order === "oldest" ? ["Older", "Newer"] : undefined} />
    </Page>
  );
}

/** A message that has left the list is no longer chosen, so a change reaches only what is shown. */
function Choosable({ messages, empty }: { messages: Message[]; empty: ComponentChildren }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const ids = messages.map(({ id }) => id).filter((id) => ticked.includes(id));
  const tick: Column<Message> = {
    name: "",
    cell: (message) => (
      <input
        type="checkbox"
        aria-label={`Choose ${titleOf(message).slice(0, 80)}`}
        checked={ids.includes(message.id)}
        onInput={({ currentTarget }) => setTicked(currentTarget.checked ? [...ids, message.id] : ids.filter((id) => id !== message.id))}
      />
    ),
  };
  const all = ids.length === messages.length;
  return (
    <>
      {messages.length > 0 && (
        <div class="row">
          <button class="quiet" onClick={() => setTicked(all ? [] : messages.map(({ id }) => id))}>
            {all ? "Choose none" : "Choose all"}
          </button>
          {ids.length > 0 && <BulkChanges ids={ids} clear={() => setTicked([])} />}
        </div>
      )}
      <Table rows={messages} keyOf={({ id }) => id} columns={[tick, ...columns]} empty={empty} />
    </>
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
