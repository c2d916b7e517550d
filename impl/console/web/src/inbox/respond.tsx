import { useContext, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api, byID, ok, type Once, type Schema } from "../api";
import { capitalised, quoted } from "../format";
import { isFilled } from "../json";
import { Caller } from "../session";
import { useStore } from "../store";
import { Bubble } from "../ui/chat";
import { enteredIn, type Fields, isEdited } from "../ui/entered";
import { Do, Form } from "../ui/form";
import { Input, TextArea } from "../ui/inputs";
import { Json, Prose } from "../ui/text";
import { attachmentLimits, toAttachments } from "./attachments";
import { unlessAnswered } from "./crossing";
import { titleOf, useActions } from "./queries";
import { readData, SchemaFields } from "./schema-form";

type Message = Schema["InboxMessageSummary"];
type Drafted = Schema["InboxDraft"];

const useResponseSchema = (message: Message) => useActions().data?.find(({ name }) => name === message.action)?.response_schema;

const sentTo = (message: Message) => `Sent the response to ${quoted(titleOf(message))}.`;

function checkNotEmpty(text: string, data: unknown) {
  if (!text && !isFilled(data)) throw new Error("Write a response first.");
}

export function Respond({ message }: { message: Message }) {
  const [caller, schema] = [useContext(Caller), useResponseSchema(message)];
  const [sent, setSent] = useState(0);
  async function save(fields: Fields, header: Once) {
    const attachments = await toAttachments(fields.files("attachments"));
    const body = { body: fields.optional("body"), structured_data: readData(fields, schema), responded_by: caller.id, attachments };
    if (attachments.length === 0) checkNotEmpty(fields.text("body"), body.structured_data);
    const params = { path: { id: message.id }, header };
    await unlessAnswered((if_unanswered) => ok(api.POST("/.agent/inbox/{id}/respond", { params, body: { ...body, if_unanswered } })));
    setSent(sent + 1); // a new file input is an empty one
  }
  return (
    <Form keep={`response.${message.id}`} submit="Send response" done={sentTo(message)} save={save}>
      {message.open && message.assignee && message.assignee !== caller.id && (
        <p class="notice warn">{`${message.assignee} has this message, and may be answering it.`}</p>
      )}
      <TextArea label="Response" name="body" rows={4} />
      <SchemaFields schema={schema} />
      <Input key={sent} label="Attachments" name="attachments" type="file" multiple hint={attachmentLimits} />
    </Form>
  );
}

export const isOpen = ({ status }: Drafted) => status !== "approved" && status !== "rejected";

/** A draft in any state. */
export function Draft({ draft, message }: { draft: Drafted; message: Message }) {
  const schema = useResponseSchema(message);
  if (draft.status === "writing") return <p class="muted">The action's handler is writing it.</p>;
  if (!isOpen(draft)) return <Decided draft={draft} />;

  function approve(fields: Fields) {
    const data = readData(fields, schema, draft.structured_data);
    checkNotEmpty(fields.text("body"), data);
    // Data that is left out would stay as the handler wrote it, so fields that were emptied are sent as an empty object.
    const body = { body: fields.text("body"), structured_data: data ?? (draft.structured_data && {}) };
    return ok(api.POST("/v1/inbox/drafts/{id}/approve", { ...byID(draft.id), body }));
  }
  const reject = (
    <Do
      label="Reject"
      confirm={`Reject the draft for ${quoted(titleOf(message))}? The message stays unanswered.`}
      run={() => ok(api.POST("/v1/inbox/drafts/{id}/reject", byID(draft.id)))}
      done={`Rejected the draft for ${quoted(titleOf(message))}.`}
    />
  );
  return (
    <Form keep={`draft.${draft.id}`} base={draft.id} submit="Approve and send" save={approve} done={sentTo(message)} beside={reject}>
      {draft.error && <p class="notice bad">{draft.error}</p>}
      <TextArea label="Draft response" name="body" rows={4} defaultValue={draft.body} />
      <SchemaFields schema={schema} data={draft.structured_data} />
    </Form>
  );
}

function outcomeOf({ withdrawn, status, decided_by }: Drafted) {
  if (withdrawn) return `Draft withdrawn. ${withdrawn}`;
  if (status === "approved" && decided_by === "inbox") return "Sent automatically";
  return `${status === "approved" ? "Approved and sent" : capitalised(status)} by ${decided_by}`;
}

function Decided({ draft }: { draft: Drafted }) {
  return (
    <>
      <UnsentEdit draft={draft} />
      <Bubble mine head={outcomeOf(draft)} text={draft.body}>
        {isFilled(draft.structured_data) && <Json of={draft.structured_data} />}
      </Bubble>
    </>
  );
}

export const hasKeptEdit = (draft: Drafted) => isEdited(enteredIn(`draft.${draft.id}`).get());

/** What the user had made of a draft that was decided before they could send it. */
function UnsentEdit({ draft }: { draft: Drafted }) {
  const [caller, [, go]] = [useContext(Caller), useLocation()];
  const store = enteredIn(`draft.${draft.id}`);
  const edit = useStore(store);
  const text = String(edit?.values.body ?? draft.body);
  const sentAfterAll = draft.status === "approved" && draft.decided_by === caller.id && text.trim() === draft.body;
  if (!edit || !isEdited(edit) || sentAfterAll) return null;

  function moveToResponse() {
    const response = enteredIn(`response.${draft.message_id}`);
    const begun = response.get()?.values;
    response.set({ values: { ...edit?.values, ...begun, body: [begun?.body, text].filter(Boolean).join("\n\n") } });
    store.set(undefined);
    go(`/messages/${draft.message_id}`);
  }
  return (
    <div class="notice warn stack" role="alert">
      <p class="strong">Your edit was not sent, because the draft had been decided.</p>
      <Prose text={text} />
      <div class="row">
        <button onClick={moveToResponse}>Use it in a response</button>
        <button onClick={() => confirm("Drop your edit?") && store.set(undefined)}>Drop it</button>
      </div>
    </div>
  );
}
