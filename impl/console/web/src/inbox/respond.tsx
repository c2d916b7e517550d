import { useContext } from "preact/hooks";
import { api, byID, ok, type Schema } from "../api";
import { Caller } from "../session";
import { Bubble } from "../ui/chat";
import { Do, type Fields, Form, TextArea } from "../ui/form";
import { readData, SchemaFields } from "./schema-form";

export function Respond({ messageID, schema }: { messageID: string; schema: unknown }) {
  const caller = useContext(Caller);
  const save = (fields: Fields) => {
    const body = { body: fields.optional("body"), structured_data: readData(fields, schema), responded_by: caller.id };
    return ok(api.POST("/.agent/inbox/{id}/respond", { ...byID(messageID), body }));
  };
  return (
    <Form submit="Send response" done="Sent." clears save={save}>
      <TextArea label="Response" name="body" rows={4} />
      <SchemaFields schema={schema} />
    </Form>
  );
}

/** A draft that has been approved, rejected or withdrawn. */
export function Decided({ draft }: { draft: Schema["InboxDraft"] }) {
  const head = draft.withdrawn ? `Draft withdrawn. ${draft.withdrawn}` : `${draft.status} by ${draft.decided_by}`;
  return <Bubble mine head={head} text={draft.body} />;
}

export function Draft({ draft, schema }: { draft: Schema["InboxDraft"]; schema: unknown }) {
  if (draft.status === "writing") return <p class="muted">The action's handler is writing it.</p>;
  const approve = (fields: Fields) => {
    const data = readData(fields, schema, draft.structured_data);
    // Data that is left out would stay as the handler wrote it, so fields that were emptied are sent as an empty object.
    const body = { body: fields.text("body"), structured_data: data ?? (draft.structured_data && {}) };
    return ok(api.POST("/v1/inbox/drafts/{id}/approve", { ...byID(draft.id), body }));
  };
  const reject = () => ok(api.POST("/v1/inbox/drafts/{id}/reject", byID(draft.id)));
  return (
    <Form key={draft.updated_at} submit="Approve and send" save={approve} beside={<Do label="Reject" run={reject} />}>
      {draft.error && <p class="notice bad">{draft.error}</p>}
      <TextArea label="Draft response" name="body" rows={4} defaultValue={draft.body} />
      <SchemaFields schema={schema} data={draft.structured_data} />
    </Form>
  );
}
