import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { inboxDraftStatusValues } from "../contract.gen";
import { useData, useFilters, usePages } from "../data";
import { parseExactly } from "../json";
import { Filter } from "../ui/form";
import { Card, Empty, Loaded, Page } from "../ui/layout";
import { Pager } from "../ui/table";
import { Asked } from "./message";
import { loadMessage, nextCursor, titleOf, useActions } from "./queries";
import { Decided, Draft } from "./respond";

export function DraftsPage() {
  const { filters, set } = useFilters<{ status: Schema["InboxDraftStatus"] }>("status");
  const status = filters.status ?? "waiting";
  const load = (cursor?: string) => ok(api.GET("/v1/inbox/drafts", { params: { query: { status, cursor, limit: 10 } }, parseAs: "text" }));
  const pages = usePages(
    ["inbox", "drafts", status],
    (cursor?: string) => load(cursor).then(parseExactly<Schema["InboxDraftList"]>),
    nextCursor,
  );
  return (
    <Page
      title="Drafts"
      tools={<Filter label="Status" value={status} options={inboxDraftStatusValues} onChoose={(status) => set({ status })} />}
    >
      <Loaded query={pages.query}>
        {({ drafts }) =>
          drafts.length ? (
            drafts.map((draft) => <Queued key={draft.id} draft={draft} />)
          ) : (
            <Empty title={`No draft is ${status}.`}>
              <p class="muted">
                Give an <Link href="/actions">action</Link> a handler, and a model drafts its responses for you to approve.
              </p>
            </Empty>
          )
        }
      </Loaded>
      <Pager {...pages} />
    </Page>
  );
}

function Queued({ draft }: { draft: Schema["InboxDraft"] }) {
  const message = useData(["drafted", draft.message_id], () => loadMessage(draft.message_id));
  const actions = useActions().data;
  return (
    <Loaded query={message}>
      {(detail) => (
        <Card title={titleOf(detail.message)} tools={<Link href={`/messages/${draft.message_id}`}>Open the message</Link>}>
          <Asked detail={detail} />
          {draft.decided_by ? (
            <Decided draft={draft} />
          ) : (
            actions && <Draft draft={draft} schema={actions.find(({ name }) => name === detail.message.action)?.response_schema} />
          )}
        </Card>
      )}
    </Loaded>
  );
}
