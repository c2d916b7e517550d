import { Link } from "wouter-preact";
import { api, byID, ok, type Schema } from "../api";
import { useData } from "../data";
import { percent } from "../format";
import { Bubble } from "../ui/chat";
import { Do, Form } from "../ui/form";
import { TextArea } from "../ui/inputs";
import { Card, Disclosure, Loaded } from "../ui/layout";

/** The reusable answers that suit a message. A handler is given the same. */
export function Precedents({ id }: { id: string }) {
  const query = useData(["precedents", "for", id], () => ok(api.GET("/v1/inbox/messages/{id}/precedents", byID(id))));
  return (
    <Card title="Similar answers">
      <Loaded query={query}>
        {({ precedents }) =>
          precedents.length ? (
            precedents.map(({ response_id, message_id, text, similarity = 0 }) => (
              <Bubble key={response_id} text={text} head={<Link href={`/messages/${message_id}`}>{percent(similarity)} alike</Link>} />
            ))
          ) : (
            <p class="muted">None of the answers that were approved for reuse suits this message.</p>
          )
        }
      </Loaded>
    </Card>
  );
}

/** The choice, for one response, to let other senders' drafts build on it. */
export function Reuse({ response: { id, messageId, body } }: { response: Schema["InboxResponseRecord"] }) {
  const query = useData(["precedents", "from", messageId], () =>
    ok(api.GET("/v1/inbox/precedents", { params: { query: { message_id: messageId } } })),
  );
  const precedent = query.data?.precedents.find(({ response_id }) => response_id === id);
  const stop = () => ok(api.DELETE("/v1/inbox/precedents/{id}", byID(id)));
  return (
    <Disclosure summary={precedent ? "Reused for other senders" : "Reuse this answer"}>
      <Loaded query={query}>
        {() => (
          <Form
            keep={`reuse.${id}`}
            submit={precedent ? "Save" : "Approve for reuse"}
            done="The answer will be reused."
            save={(fields) => ok(api.PUT("/v1/inbox/precedents/{id}", { ...byID(id), body: { text: fields.text("text") } }))}
            beside={precedent && <Do label="Stop reusing" run={stop} done="The answer is no longer reused." />}
          >
            <TextArea
              label="Text to reuse"
              name="text"
              required
              defaultValue={precedent?.text ?? body ?? ""}
              hint="The draft for any sender may repeat it, so take out names, numbers and anything else that is private."
            />
          </Form>
        )}
      </Loaded>
    </Disclosure>
  );
}
