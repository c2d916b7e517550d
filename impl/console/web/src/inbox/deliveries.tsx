import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { inboxDeliveryKindValues, inboxDeliveryStatusValues } from "../contract.gen";
import { pageSize, useFilters, usePages } from "../data";
import { duration, quoted } from "../format";
import { Bubble } from "../ui/chat";
import { Do } from "../ui/form";
import { anyOf, Filter } from "../ui/inputs";
import { Card, Empty, Page } from "../ui/layout";
import { type Column, PagedTable, Pager } from "../ui/table";
import { Badge, Time } from "../ui/text";
import { Attachments } from "./attachments";
import { unlessAnswered } from "./crossing";
import { nextCursor } from "./queries";
import { DeliveryBadge, isFailing } from "./status";

type Logged = Schema["InboxDelivery"];

function Replay({ delivery }: { delivery: Logged }) {
  const { id, status, kind, target } = delivery;
  const arrived = kind === "callback" && status === "delivered";
  return arrived || isFailing(delivery) ? (
    <Do
      label="Replay"
      confirm={arrived ? "The sender has had this callback. Send it again?" : undefined}
      run={() => ok(api.POST("/v1/inbox/deliveries/{id}/replay", byID(id)))}
      done={`Trying the ${kind} to ${target} again.`}
    />
  ) : null;
}

function ReplayAll({ kind }: { kind?: Logged["kind"] }) {
  return (
    <Do
      label="Replay all that fail"
      confirm={`Try every failed or failing ${kind ?? "delivery"} again, on this page and the others?`}
      run={() => ok(api.POST("/v1/inbox/deliveries/replay", { body: { kind } }))}
      done={({ replayed }) => (replayed === 1 ? "Trying 1 delivery again." : `Trying ${replayed} deliveries again.`)}
    />
  );
}

const columns: Column<Logged>[] = [
  { name: "Status", cell: (delivery) => <DeliveryBadge of={delivery} /> },
  {
    name: "Message",
    kind: "main",
    cell: ({ message_id, subject, target, tries }) => (
      <>
        <Link href={`/messages/${message_id}`}>{subject?.trim() || "No subject"}</Link>
        <p class="clip muted">{[`to ${target}`, tries.at(-1)?.error].filter(Boolean).join(" · ")}</p>
      </>
    ),
  },
  { name: "Sender", kind: "extra", cell: ({ sender }) => sender },
  { name: "Kind", kind: "extra", cell: ({ kind }) => kind },
  { name: "Tries", kind: "extra", cell: ({ tries }) => tries.length },
  { name: "Made", kind: "extra", cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "", cell: (delivery) => <Replay delivery={delivery} /> },
];

export function DeliveriesPage() {
  const { filters, set, any } = useFilters<Pick<Logged, "status" | "kind">>("status", "kind");
  const query = filters.status === "failed" ? { kind: filters.kind, failing: true } : filters;
  const pages = usePages(
    ["inbox", "deliveries", query],
    (cursor) => ok(api.GET("/v1/inbox/deliveries", { params: { query: { ...query, cursor, limit: pageSize } } })),
    nextCursor,
  );
  const empty = <Empty title={any ? "No delivery matches." : "Nothing has gone out yet."} />;
  return (
    <Page
      title="Deliveries"
      about="Mail to staff, callbacks to senders, and posts to webhooks."
      tools={pages.query.data?.deliveries.some(isFailing) && <ReplayAll kind={filters.kind} />}
    >
      <div class="row">
        <Filter
          label="Status"
          value={filters.status}
          options={anyOf("Any status", inboxDeliveryStatusValues, (status) => (status === "failed" ? "failed or failing" : status))}
          onChoose={(status) => set({ status })}
        />
        <Filter label="Kind" value={filters.kind} options={anyOf("Any kind", inboxDeliveryKindValues)} onChoose={(kind) => set({ kind })} />
      </div>
      <PagedTable pages={pages} rowsOf={(page) => page.deliveries} keyOf={({ id }) => id} {...{ columns, empty }} />
      <RefusedReplies />
    </Page>
  );
}

function RefusedReplies() {
  const pages = usePages(
    ["inbox", "replies"],
    (cursor) => ok(api.GET("/v1/inbox/replies", { params: { query: { status: "refused", cursor, limit: 10 } } })),
    nextCursor,
    "refused",
  );
  const replies = pages.query.data?.replies;
  return replies?.length || pages.back ? (
    <Card title="Mail that was refused">
      {replies?.map((reply) => (
        <RefusedReply key={reply.id} reply={reply} />
      ))}
      <Pager pages={pages} />
    </Card>
  ) : null;
}

export function RefusedReply({ reply }: { reply: Schema["InboxReply"] }) {
  const accept = () =>
    unlessAnswered((if_unanswered) =>
      ok(api.POST("/v1/inbox/replies/{id}/accept", { params: { path: { id: reply.id }, query: { if_unanswered } } })),
    );
  return (
    <Bubble
      text={reply.body}
      head={[<Badge of="refused" />, <bdi>{reply.from}</bdi>, " · ", <bdi>{reply.subject}</bdi>, " · ", <Time at={reply.created_at} />]}
    >
      <Attachments messageID={reply.message_id ?? ""} files={reply.files} />
      <div class="row spread">
        <span class="muted">{reply.detail}</span>
        {reply.message_id && !!(reply.body || reply.files?.length) && (
          <Do
            label="Accept it"
            confirm={`Send this text from ${reply.from} as a response?\n\n${quoted(reply.body)}`}
            run={accept}
            done="Sent it as a response."
          />
        )}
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
          <DeliveryBadge of={delivery} /> {kind}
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
