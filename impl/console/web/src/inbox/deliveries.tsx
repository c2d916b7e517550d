import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { inboxDeliveryKindValues, inboxDeliveryStatusValues } from "../contract.gen";
import { pageSize, useFilters, usePages } from "../data";
import { duration } from "../format";
import { Bubble } from "../ui/chat";
import { anyOf, Do, Filter } from "../ui/form";
import { Card, Empty, Loaded, Page } from "../ui/layout";
import { type Column, Pager, Table } from "../ui/table";
import { Badge, Time } from "../ui/text";
import { nextCursor } from "./queries";

type Logged = Schema["InboxDelivery"];

function Replay({ delivery: { id, status, kind } }: { delivery: Logged }) {
  const replayable = status === "failed" || (kind === "callback" && status === "delivered");
  return replayable ? <Do label="Replay" run={() => ok(api.POST("/v1/inbox/deliveries/{id}/replay", byID(id)))} /> : null;
}

const columns: Column<Logged>[] = [
  { name: "Status", cell: ({ status }) => <Badge of={status} /> },
  {
    name: "To",
    kind: "main",
    cell: ({ message_id, target, tries }) => (
      <>
        <Link href={`/messages/${message_id}`}>{target}</Link>
        <p class="clip muted">{tries.at(-1)?.error}</p>
      </>
    ),
  },
  { name: "Kind", kind: "extra", cell: ({ kind }) => kind },
  { name: "Tries", kind: "extra", cell: ({ tries }) => tries.length },
  { name: "Made", kind: "extra", cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "", cell: (delivery) => <Replay delivery={delivery} /> },
];

export function DeliveriesPage() {
  const { filters, set, any } = useFilters<Pick<Logged, "status" | "kind">>("status", "kind");
  const pages = usePages(
    ["inbox", "deliveries", filters],
    (cursor?: string) => ok(api.GET("/v1/inbox/deliveries", { params: { query: { ...filters, cursor, limit: pageSize } } })),
    nextCursor,
  );
  const empty = <Empty title={any ? "No delivery matches." : "Nothing has gone out yet."} />;
  return (
    <Page title="Deliveries" about="Mail to staff, and callbacks to senders.">
      <div class="row">
        <Filter
          label="Status"
          value={filters.status}
          options={anyOf("Any status", inboxDeliveryStatusValues)}
          onChoose={(status) => set({ status })}
        />
        <Filter label="Kind" value={filters.kind} options={anyOf("Any kind", inboxDeliveryKindValues)} onChoose={(kind) => set({ kind })} />
      </div>
      <Loaded query={pages.query}>{({ deliveries }) => <Table rows={deliveries} keyOf={({ id }) => id} {...{ columns, empty }} />}</Loaded>
      <Pager {...pages} />
      <RefusedReplies />
    </Page>
  );
}

function RefusedReplies() {
  const pages = usePages(
    ["inbox", "replies"],
    (cursor?: string) => ok(api.GET("/v1/inbox/replies", { params: { query: { status: "refused", cursor, limit: 10 } } })),
    nextCursor,
  );
  const replies = pages.query.data?.replies;
  return replies?.length || pages.back ? (
    <Card title="Mail that was refused">
      {replies?.map((reply) => (
        <RefusedReply key={reply.id} reply={reply} />
      ))}
      <Pager {...pages} />
    </Card>
  ) : null;
}

export function RefusedReply({ reply }: { reply: Schema["InboxReply"] }) {
  const accept = () => ok(api.POST("/v1/inbox/replies/{id}/accept", byID(reply.id)));
  return (
    <Bubble
      text={reply.body}
      head={[<Badge of="refused" />, <bdi>{reply.from}</bdi>, " · ", <bdi>{reply.subject}</bdi>, " · ", <Time at={reply.created_at} />]}
    >
      <div class="row spread">
        <span class="muted">{reply.detail}</span>
        {reply.message_id && reply.body && <Do label="Accept it" confirm="Send this text to the sender as a response?" run={accept} />}
      </div>
    </Bubble>
  );
}

/** A delivery with its newest tries. */
export function Delivery({ delivery }: { delivery: Logged }) {
  const { kind, target, status, tries, next_try_at: next } = delivery;
  const shown = tries.slice(-3);
  return (
    <div class="delivery">
      <div class="row spread">
        <span>
          <Badge of={status} /> {kind}
        </span>
        <Replay delivery={delivery} />
      </div>
      <p>{target}</p>
      {shown.map(({ at, error, duration_ms }, index) => (
        <small key={at}>
          Try {tries.length - shown.length + index + 1}, <Time at={at} />: {error ?? `accepted in ${duration(duration_ms)}`}
        </small>
      ))}
      {next && status === "pending" && (
        <small>
          Next try: <Time at={next} />
        </small>
      )}
    </div>
  );
}
