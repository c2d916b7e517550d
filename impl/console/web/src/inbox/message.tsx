import { Link, useLocation } from "wouter-preact";
import { api, byID, ok } from "../api";
import { useData } from "../data";
import { percent } from "../format";
import { isFilled } from "../json";
import { Bubble } from "../ui/chat";
import { Checkbox, Do, Form, Select } from "../ui/form";
import { Card, Disclosure, Facts, Loaded, Page } from "../ui/layout";
import { Badge, Code, Json, Time } from "../ui/text";
import { Delivery, RefusedReply } from "./deliveries";
import { type Detail, loadMessage, titleOf, useActions, useDestinations } from "./queries";
import { Decided, Draft, Respond } from "./respond";

export function MessagePage({ id }: { id: string }) {
  const query = useData(["inbox", "message", id], () => loadMessage(id));
  const message = query.data?.message;
  const [, go] = useLocation();
  const remove = () => ok(api.DELETE("/v1/inbox/messages/{id}", byID(id))).then(() => go("/messages"));
  return (
    <Page
      title={message ? titleOf(message) : "Message"}
      up={["Messages", "/messages"]}
      tools={message && <Do label="Delete" confirm="Delete this message and its responses for good?" run={remove} />}
      about={
        message && (
          <>
            <span role="status">
              <Badge of={message.status} />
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
              <Routing detail={detail} />
              {detail.thread.length > 1 && <Thread detail={detail} />}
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

export function Asked({ detail: { from, body, parameters, metadata } }: { detail: Detail }) {
  const head = (
    <span>
      <bdi>{from.agent}</bdi> {from.on_behalf_of && ["for ", <bdi>{from.on_behalf_of}</bdi>]}
    </span>
  );
  return (
    <Bubble head={head} text={body}>
      {isFilled(parameters) && <Json of={parameters} />}
      {isFilled(metadata) && (
        <Disclosure summary="Metadata">
          <Json of={metadata} />
        </Disclosure>
      )}
    </Bubble>
  );
}

function Conversation({ detail }: { detail: Detail }) {
  return (
    <Card title="Conversation">
      <Asked detail={detail} />
      {detail.auto_reply && <Bubble mine head="Automatic reply" text={detail.auto_reply} />}
      {detail.responses.map(({ id, body, structuredData, respondedBy, createdAt, status }) => (
        <Bubble key={id} mine text={body} head={[<bdi>{respondedBy}</bdi>, " · ", <Time at={createdAt} />, <Badge of={status} />]}>
          {isFilled(structuredData) && <Json of={structuredData} />}
        </Bubble>
      ))}
      {detail.drafts.map((draft) => draft.withdrawn && draft.body && <Decided key={draft.id} draft={draft} />)}
      {detail.replies.map((reply) => reply.status === "refused" && <RefusedReply key={reply.id} reply={reply} />)}
    </Card>
  );
}

function Answering({ detail: { message, drafts } }: { detail: Detail }) {
  const open = drafts.filter(({ status }) => status !== "approved" && status !== "rejected");
  return (
    <Loaded query={useActions()}>
      {(actions) => {
        const schema = actions.find(({ name }) => name === message.action)?.response_schema;
        return (
          <>
            {open.map((draft) => (
              <Card key={draft.id} title="Draft" tools={<Badge of={draft.status} />}>
                <Draft draft={draft} schema={schema} />
              </Card>
            ))}
            <Card title="Respond">
              <Respond messageID={message.id} schema={schema} />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}

export const methods = { sender: "the sender", builtin: "the built-in classifier", model: "a model", manual: "a person" };

function Routing({ detail: { message, from, reroutes } }: { detail: Detail }) {
  const guessed = message.method === "builtin" || message.method === "model";
  return (
    <Card title="Routing">
      <Facts
        of={{
          Action: message.action,
          "Chosen by": methods[message.method],
          Confidence: guessed && percent(message.confidence),
          "Mailed to": message.routed_to,
          Sender: <Link href={`/messages?${new URLSearchParams({ sender: message.sender })}`}>{message.sender}</Link>,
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
      submit="Move"
      done="Moved."
      save={(fields) =>
        ok(
          api.POST("/v1/inbox/messages/{id}/reroute", { ...byID(id), body: { action: fields.text("to"), teach: fields.checked("teach") } }),
        )
      }
    >
      <Select label="The right action" name="to" value={action} options={useDestinations()} />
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
          <Badge of={other.status} />
        </div>
      ))}
    </Card>
  );
}

function Letter({ id }: { id: string }) {
  const query = useData(["letter", id], () => ok(api.GET("/v1/inbox/messages/{id}/mail", byID(id))));
  return <Loaded query={query}>{({ to, subject, text }) => <Code text={`To: ${to}\nSubject: ${subject}\n\n${text}`} />}</Loaded>;
}
