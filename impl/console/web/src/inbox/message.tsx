import { useRef } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useData } from "../data";
import { percent } from "../format";
import { Do, Form } from "../ui/form";
import { Checkbox, Select } from "../ui/inputs";
import { Card, Disclosure, Facts, Loaded, Page } from "../ui/layout";
import { KeepsHeight } from "../ui/steady";
import { Badge, Code, Time } from "../ui/text";
import { Conversation } from "./conversation";
import { Delivery } from "./deliveries";
import { Precedents } from "./precedents";
import { type Detail, loadMessage, titleOf, useActions, useDestinations } from "./queries";
import { QueueCard } from "./queue";
import { Draft, hasKeptEdit, isOpen, Respond } from "./respond";
import { MessageBadge } from "./status";

export function MessagePage({ id }: { id: string }) {
  const query = useData(["inbox", "message", id], () => loadMessage(id));
  const message = query.data?.message;
  const [, go] = useLocation();
  const remove = () => ok(api.DELETE("/v1/inbox/messages/{id}", byID(id))).then(() => go("/messages", { replace: true }));
  return (
    <Page
      title={message ? titleOf(message) : "Message"}
      up={["Messages", "/messages"]}
      tools={
        message && (
          <Do
            label="Delete"
            confirm="Delete this message, its responses and their files for good?"
            run={remove}
            done="Deleted the message."
          />
        )
      }
      about={
        message && (
          <>
            <span role="status">
              <MessageBadge of={message} />
            </span>
            {message.priority} priority · <Time at={message.received_at} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {(detail) => (
          <div class="beside">
            <div class="stack">
              <Conversation detail={detail} />
              <Answering detail={detail} />
            </div>
            <div class="stack">
              <QueueCard detail={detail} />
              <Routing detail={detail} />
              {detail.thread.length > 1 && <Thread detail={detail} />}
              <Precedents id={id} />
              <Card title="Deliveries">
                {detail.deliveries.map((delivery) => (
                  <Delivery key={delivery.id} delivery={delivery} />
                ))}
                <Disclosure summary="The mail that staff get">
                  <Letter id={id} />
                </Disclosure>
              </Card>
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Answering({ detail: { message, drafts } }: { detail: Detail }) {
  // A draft that is decided while the page is open keeps its place, and shows the outcome there.
  const shown = useRef(new Set<string>()).current;
  for (const draft of drafts) if (isOpen(draft) || hasKeptEdit(draft) || (draft.withdrawn && draft.body)) shown.add(draft.id);
  return (
    <Loaded query={useActions()}>
      {() => (
        <>
          {drafts
            .filter(({ id }) => shown.has(id))
            .map((draft) => (
              <KeepsHeight key={draft.id}>
                <Card title="Draft" tools={<Badge of={draft.status} says={draft.withdrawn && "withdrawn"} />}>
                  <Draft draft={draft} message={message} />
                </Card>
              </KeepsHeight>
            ))}
          <Card key="respond" title="Respond">
            <Respond message={message} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

export const methods = {
  sender: "the sender",
  builtin: "the built-in classifier",
  model: "a model",
  manual: "a person",
  thread: "an earlier message",
  hook: "its webhook",
};

const mailStates: Record<Schema["InboxDeliveryStatus"], string> = {
  delivered: "Mailed to",
  pending: "Not yet mailed to",
  failed: "Could not be mailed to",
  canceled: "Not mailed to",
};

function Routing({ detail: { message, from, reroutes, deliveries } }: { detail: Detail }) {
  const mail = deliveries.findLast(({ kind, status }) => kind === "mail" && status !== "canceled");
  const guessed = message.method === "builtin" || message.method === "model";
  return (
    <Card title="Routing">
      <Facts
        of={{
          Action: message.action,
          "Chosen by": methods[message.method],
          Confidence: guessed && percent(message.confidence),
          [mailStates[mail?.status ?? "canceled"]]: mail?.target ?? message.routed_to,
          Sender: <Link href={`/messages?${new URLSearchParams({ sender: message.sender })}`}>{message.sender}</Link>,
          ID: <code>{message.id}</code>,
          Callback: from.callback_url,
          Moved: reroutes.length && reroutes.map(({ from, to, by }) => <p>{`${from} to ${to}, by ${by}`}</p>),
        }}
      />
      <Disclosure summary="Reroute">
        <Reroute id={message.id} action={message.action} />
      </Disclosure>
    </Card>
  );
}

function Reroute({ id, action }: { id: string; action: string }) {
  return (
    <Form
      keep={`reroute.${id}`}
      submit="Move"
      done="Moved the message."
      save={(fields) =>
        ok(
          api.POST("/v1/inbox/messages/{id}/reroute", {
            ...byID(id),
            body: { action: fields.text("action"), teach: fields.checked("teach") },
          }),
        )
      }
    >
      <Select label="The right action" name="action" defaultValue={action} options={useDestinations()} />
      <Checkbox label="Teach the classifier" name="teach" defaultChecked />
    </Form>
  );
}

function Thread({ detail: { message, thread } }: { detail: Detail }) {
  const whole = new URLSearchParams({ sender: message.sender, thread_id: message.thread_id ?? "" });
  return (
    <Card title="Thread" tools={<Link href={`/messages?${whole}`}>As a list</Link>}>
      {thread.map((other) => (
        <div key={other.id} class="row spread">
          <span class="clip">
            {other.id === message.id ? titleOf(other) : <Link href={`/messages/${other.id}`}>{titleOf(other)}</Link>}
          </span>
          <MessageBadge of={other} />
        </div>
      ))}
    </Card>
  );
}

function Letter({ id }: { id: string }) {
  const query = useData(["letter", id], () => ok(api.GET("/v1/inbox/messages/{id}/mail", byID(id))));
  return <Loaded query={query}>{({ to, subject, text }) => <Code text={`To: ${to}\nSubject: ${subject}\n\n${text}`} />}</Loaded>;
}
