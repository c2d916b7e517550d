import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { isFilled } from "../json";
import { Bubble } from "../ui/chat";
import { Form } from "../ui/form";
import { TextArea } from "../ui/inputs";
import { Card, Disclosure, Loaded } from "../ui/layout";
import { Json, Prose, Time } from "../ui/text";
import { Attachments } from "./attachments";
import { RefusedReply } from "./deliveries";
import { Reuse } from "./precedents";
import { type Detail, useConversation } from "./queries";
import { ResponseBadge } from "./status";

type Turn = Schema["InboxTurn"];

export function Asked({ detail: { message, from, body, parameters, metadata, attachments } }: { detail: Detail }) {
  const head = (
    <span>
      <bdi>{from.agent}</bdi> {from.on_behalf_of && ["for ", <bdi>{from.on_behalf_of}</bdi>]}
    </span>
  );
  return (
    <Bubble head={head} text={body}>
      {isFilled(parameters) && <Json of={parameters} />}
      <Attachments messageID={message.id} files={attachments} />
      {isFilled(metadata) && (
        <Disclosure summary="Metadata">
          <Json of={metadata} />
        </Disclosure>
      )}
    </Bubble>
  );
}

/** The whole thread in the order of its times. The page's own message and responses are drawn in full. */
export function Conversation({ detail }: { detail: Detail }) {
  const { id } = detail.message;
  function draw(turn: Turn) {
    const response = detail.responses.find((response) => response.id === turn.id);
    if (response) return <Answer key={turn.id} response={response} author={turn.author} />;
    if (turn.kind === "note") return <Note key={turn.id} note={turn} />;
    if (turn.id !== id) return <OtherTurn key={turn.id} turn={turn} />;
    return [
      <Asked key={turn.id} detail={detail} />,
      detail.auto_reply && <Bubble key="automatic" mine head="Automatic reply" text={detail.auto_reply} />,
    ];
  }
  return (
    <Card title="Conversation">
      <Loaded query={useConversation(id)}>{({ turns }) => turns.flatMap(draw)}</Loaded>
      {detail.replies.map((reply) => reply.status === "refused" && <RefusedReply key={reply.id} reply={reply} />)}
      <Disclosure summary="Add a private note">
        <Form
          keep={`note.${id}`}
          submit="Add the note"
          done="Added the note."
          save={(fields, header) =>
            ok(api.POST("/v1/inbox/messages/{id}/notes", { params: { path: { id }, header }, body: { text: fields.text("text") } }))
          }
        >
          <TextArea label="Note" name="text" rows={2} required hint="Only staff see it." />
        </Form>
      </Disclosure>
    </Card>
  );
}

function Answer({ response, author }: { response: Schema["InboxResponseRecord"]; author: string }) {
  const { body, structuredData, createdAt, status, messageId, attachments } = response;
  return (
    <Bubble mine text={body} head={[<bdi>{author}</bdi>, " · ", <Time at={createdAt} />, <ResponseBadge of={status} />]}>
      {isFilled(structuredData) && <Json of={structuredData} />}
      <Attachments messageID={messageId} files={attachments} />
      <Reuse response={response} />
    </Bubble>
  );
}

function OtherTurn({ turn: { kind, message_id, author, subject, body, data, attachments, created_at } }: { turn: Turn }) {
  const link = kind === "message" && [" · ", <Link href={`/messages/${message_id}`}>Go to this message</Link>];
  return (
    <Bubble
      mine={kind === "response"}
      head={[<bdi>{author}</bdi>, " · ", <Time at={created_at} />, link]}
      text={[subject, body].filter(Boolean).join("\n")}
    >
      {isFilled(data) && <Json of={data} />}
      <Attachments messageID={message_id} files={attachments} />
    </Bubble>
  );
}

function Note({ note: { author, body, created_at } }: { note: Turn }) {
  return (
    <article class="notice warn">
      <p class="strong">
        Private note · <bdi>{author}</bdi> · <Time at={created_at} />
      </p>
      <Prose text={body} />
    </article>
  );
}
