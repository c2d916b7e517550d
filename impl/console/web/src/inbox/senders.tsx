import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { pageSize, usePages } from "../data";
import { Do } from "../ui/form";
import { type Column, PagedTable } from "../ui/table";
import { Time } from "../ui/text";
import { nextCursor } from "./queries";

const route = "/v1/inbox/senders/{id}/block";

export function BlockSender({ sender, blocked }: { sender: string; blocked: boolean }) {
  if (sender === "owner") return null;
  if (blocked) return <Do label="Unblock the sender" run={() => ok(api.DELETE(route, byID(sender)))} done={`Unblocked ${sender}.`} />;
  return (
    <Do
      label="Block the sender"
      confirm={`Block ${sender}? Its open messages are closed. If it registered itself, nobody can register from its address.`}
      run={() => ok(api.POST(route, byID(sender)))}
      done={`Blocked ${sender}.`}
    />
  );
}

const columns: Column<Schema["InboxSender"]>[] = [
  {
    name: "Agent",
    kind: "main",
    cell: ({ id, agent, contact }) => (
      <>
        <Link href={`/messages?sender=${id}`}>{agent}</Link>
        <p class="clip muted">{contact}</p>
      </>
    ),
  },
  { name: "Token", kind: "extra", cell: ({ id }) => id },
  { name: "Address", kind: "extra", cell: ({ address }) => address },
  { name: "Registered", cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "", cell: ({ id, blocked }) => <BlockSender sender={id} blocked={!!blocked} /> },
];

export function Senders() {
  const pages = usePages(
    ["senders"],
    (cursor?: string) => ok(api.GET("/v1/inbox/senders", { params: { query: { cursor, limit: pageSize } } })),
    nextCursor,
  );
  return pages.query.data?.senders.length || pages.back ? (
    <section class="stack">
      <h2 tabIndex={-1}>Senders that registered</h2>
      <PagedTable pages={pages} rowsOf={(page) => page.senders} keyOf={({ id }) => id} columns={columns} empty={null} />
    </section>
  ) : null;
}

const blockColumns: Column<Schema["InboxBlock"]>[] = [
  { name: "Sender", kind: "main", cell: ({ sender }) => <Link href={`/messages?${new URLSearchParams({ sender })}`}>{sender}</Link> },
  { name: "Address", kind: "extra", cell: ({ address }) => address },
  { name: "By", kind: "extra", cell: ({ blocked_by }) => blocked_by },
  { name: "Since", cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "", cell: ({ sender }) => <BlockSender sender={sender} blocked /> },
];

export function Blocks() {
  const pages = usePages(
    ["blocks"],
    (cursor?: string) => ok(api.GET("/v1/inbox/blocks", { params: { query: { cursor, limit: pageSize } } })),
    nextCursor,
    "blocks",
  );
  return pages.query.data?.blocks.length || pages.back ? (
    <section class="stack">
      <h2 tabIndex={-1}>Blocked senders</h2>
      <PagedTable pages={pages} rowsOf={(page) => page.blocks} keyOf={({ sender }) => sender} columns={blockColumns} empty={null} />
    </section>
  ) : null;
}
