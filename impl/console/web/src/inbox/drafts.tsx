import type { ComponentChildren } from "preact";
import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { inboxDraftStatusValues } from "../contract.gen";
import { cache, useData, useFilters, usePages } from "../data";
import { parseExactly } from "../json";
import { Filter } from "../ui/inputs";
import { Card, Empty, Loaded, Page } from "../ui/layout";
import { KeepsHeight, Release, useHeld } from "../ui/steady";
import { Pager } from "../ui/table";
import { Asked } from "./conversation";
import { type Detail, loadMessage, nextCursor, titleOf, useActions } from "./queries";
import { Draft, isOpen } from "./respond";

type Status = Schema["InboxDraftStatus"];

interface Item {
  draft: Schema["InboxDraft"];
  detail: Detail;
}

/** Each draft comes with its message, so that no card appears later and pushes the others down. */
async function loadPage(status: Status, cursor?: string) {
  const text = await ok(api.GET("/v1/inbox/drafts", { params: { query: { status, cursor, limit: 10 } }, parseAs: "text" }));
  const { drafts, next_cursor } = parseExactly<Schema["InboxDraftList"]>(text);
  const withMessage = async (draft: Item["draft"]): Promise<Item> => ({
    draft,
    detail: await cache.fetchQuery({ queryKey: ["drafted", draft.id], queryFn: () => loadMessage(draft.message_id), staleTime: Infinity }),
  });
  return { items: await Promise.all(drafts.map(withMessage)), next_cursor };
}

export function DraftsPage() {
  const { filters, set } = useFilters<{ status: Status }>("status");
  const status = filters.status ?? "waiting";
  const pages = usePages(["inbox", "drafts", status], (cursor) => loadPage(status, cursor), nextCursor);
  const failed = useData(["inbox", "failed drafts"], () =>
    ok(api.GET("/v1/inbox/drafts", { params: { query: { status: "failed", limit: 1 } } })),
  );
  const actions = useActions();
  const toFailed = status !== "failed" && !!failed.data?.drafts.length && (
    <Link href="/drafts?status=failed">Some drafts failed, and need a person.</Link>
  );
  const empty = toFailed ? (
    <Empty title="No other draft is left.">{toFailed}</Empty>
  ) : (
    <Empty title={status === "failed" ? "No draft has failed." : `No draft is ${status}.`}>
      <p class="muted">
        Give an <Link href="/actions">action</Link> a handler, and a model drafts its responses for you to approve.
      </p>
    </Empty>
  );
  return (
    <Page
      title="Drafts"
      about={toFailed || "What a model wrote, for you to approve."}
      tools={<Filter label="Status" value={status} options={inboxDraftStatusValues} onChoose={(status) => set({ status })} />}
    >
      <Loaded query={actions.data ? pages.query : { error: actions.error }}>
        {({ items }) => <Queue key={pages.place} items={items} empty={empty} />}
      </Loaded>
      <Pager pages={pages} />
    </Page>
  );
}

/** The cards stay where they are until the user asks: one that has been decided shows its outcome, and new ones wait. */
function Queue({ items, empty }: { items: Item[]; empty: ComponentChildren }) {
  const held = useHeld(items, ({ draft }) => draft.id, true);
  if (!held.shown.length) return <>{empty}</>;
  return (
    <>
      {held.shown.map(({ key, row, gone }) => (
        <Queued key={key} item={row} gone={gone} />
      ))}
      <Release held={held} />
    </>
  );
}

function Queued({ item, gone }: { item: Item; gone: boolean }) {
  const { id, message_id } = item.draft;
  const draftIn = (detail?: Detail) => detail?.drafts.find((draft) => draft.id === id) ?? item.draft;
  // A draft that has left the list has been decided, or has only moved to the next page. Its message tells which.
  const fresh = useData(["inbox", "message", message_id], () => loadMessage(message_id), {
    enabled: gone,
    refetchInterval: ({ state }) => isOpen(draftIn(state.data)) && 4000,
  });
  return (
    <KeepsHeight>
      <Card title={titleOf(item.detail.message)} tools={<Link href={`/messages/${message_id}`}>Open the message</Link>}>
        <Asked detail={item.detail} />
        <Loaded query={gone && fresh.error ? fresh : { data: (gone && fresh.data) || item.detail, error: null }}>
          {(detail) => <Draft draft={gone && fresh.data ? draftIn(detail) : item.draft} message={detail.message} />}
        </Loaded>
      </Card>
    </KeepsHeight>
  );
}
