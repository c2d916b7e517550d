import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { useData, useStatus } from "../data";
import { parseExactly, parseTypedObject, pretty } from "../json";
import { useHolds } from "../session";
import { Checkbox, Do, type Fields, Form, Input, nameInput, Select, TextArea } from "../ui/form";
import { Card, Loaded, Page } from "../ui/layout";
import { useActions } from "./queries";

type Action = Schema["InboxAction"];
type Handler = Schema["InboxHandler"];

const up: [string, string] = ["Actions", "/actions"];

export const repliersHint = "Addresses and @domains whose mailed replies count. Left empty, it is the address's own domain.";

export const NewActionPage = () => (
  <Page title="New action" up={up}>
    <Editor />
  </Page>
);

export function ActionPage({ id: name }: { id: string }) {
  const [, go] = useLocation();
  const params = { path: { name } };
  const query = useData(["form", "action", name], () =>
    ok(api.GET("/v1/inbox/actions/{name}", { params, parseAs: "text" })).then(parseExactly<Action>),
  );
  const remove = () => ok(api.DELETE("/v1/inbox/actions/{name}", { params })).then(() => go("/actions"));
  return (
    <Page title={name} up={up} tools={<Do label="Delete" confirm={`Delete the action ${name}? Its messages stay.`} run={remove} />}>
      <Loaded query={query}>{(action) => <Editor action={action} />}</Loaded>
    </Page>
  );
}

const oneLine = (text: string) => text.replace(/\s*[\r\n]\s*/g, " ").trim();

function Editor({ action }: { action?: Action }) {
  const others = useActions().data;
  const owner = useHolds()("owner");
  const [, go] = useLocation();

  async function save(fields: Fields) {
    const name = action?.name ?? fields.text("name");
    if (!action && others?.some((other) => other.name === name)) throw new Error(`There is already an action named ${name}.`);
    // An imported example may have several lines. It is shown as one, and kept as it was unless it is edited.
    const originals = new Map(action?.examples.map((example) => [oneLine(example), example]));
    const body: Schema["InboxActionRequest"] = {
      description: fields.text("description"),
      email: fields.text("email"),
      auto_reply: fields.optional("auto_reply"),
      repliers: fields.list("repliers"),
      examples: fields
        .text("examples")
        .split("\n")
        .map(oneLine)
        .filter(Boolean)
        .map((line) => originals.get(line) ?? line),
      parameters: parseTypedObject("Parameters", fields.text("parameters")),
      response_schema: parseTypedObject("Response schema", fields.text("response_schema")),
      handler: owner ? readHandler(fields) : action?.handler,
    };
    await ok(api.PUT("/v1/inbox/actions/{name}", { params: { path: { name } }, body }));
    go("/actions");
  }

  return (
    <Form submit="Save" save={save}>
      <Card title="Routing">
        <div class="halves">
          {!action && <Input label="Name" name="name" {...nameInput} />}
          <Input label="Mail it to" name="email" inputMode="email" required defaultValue={action?.email} />
        </div>
        <TextArea
          label="Description"
          name="description"
          rows={2}
          required
          defaultValue={action?.description}
          hint="Published, and learnt by the classifier."
        />
        <TextArea
          label="Examples"
          name="examples"
          defaultValue={action?.examples.map(oneLine).join("\n")}
          hint="Messages that belong here, one on each line. Never published."
        />
        <TextArea
          label="Automatic reply"
          name="auto_reply"
          rows={2}
          defaultValue={action?.auto_reply}
          hint="Given to the sender at once."
        />
        <Input label="Who may reply" name="repliers" defaultValue={action?.repliers?.join(", ")} hint={repliersHint} />
      </Card>
      <Card title="Schemas">
        <div class="halves">
          <TextArea
            label="Parameters"
            name="parameters"
            class="mono"
            rows={5}
            defaultValue={pretty(action?.parameters)}
            hint="A JSON Schema of what senders give."
          />
          <TextArea
            label="Response schema"
            name="response_schema"
            class="mono"
            rows={5}
            defaultValue={pretty(action?.response_schema)}
            hint="A JSON Schema of the answer's data. It becomes the response form."
          />
        </div>
      </Card>
      <Card title="Handler">
        {owner ? <HandlerFields handler={action?.handler} /> : <p class="muted">Only the owner can change what drafts the responses.</p>}
      </Card>
    </Form>
  );
}

/** The option of the list "Drafted by" that stands for a handler. */
function drafterOf({ profile, workflow }: Handler) {
  if (profile) return `profile ${profile}`;
  return workflow ? `workflow ${workflow}` : "";
}

function HandlerFields({ handler = {} }: { handler?: Handler }) {
  const status = useStatus().data;
  const [drafter, choose] = useState(drafterOf(handler));
  const drafters = [
    ...(status?.profiles ?? []).map((name) => `profile ${name}`),
    ...(status?.templates ?? []).map(({ id }) => `workflow ${id}`),
  ];
  return (
    <>
      <Select label="Drafted by" name="drafter" value={drafter} onChoose={choose} options={[["", "Nothing: people answer"], ...drafters]} />
      {drafter && (
        <>
          <TextArea
            label="Instructions"
            name="instructions"
            defaultValue={handler.instructions}
            hint="What the model should know and do."
          />
          <Checkbox label="Send drafts unread" name="auto" defaultChecked={handler.approve === "auto"} />
          <Checkbox
            label="Accept the risk of leaks"
            name="leaks"
            defaultChecked={handler.accept_risk_of_leaks}
            hint="A sender's text can steer the model into repeating whatever it can see."
          />
        </>
      )}
      {drafter.startsWith("workflow") && (
        <Checkbox label="Let the workflow change files" name="writes" defaultChecked={handler.allow_writes} />
      )}
    </>
  );
}

function readHandler(fields: Fields): Handler | undefined {
  const [kind, name] = fields.list("drafter");
  if (!kind) return;
  return {
    ...(kind === "profile" ? { profile: name } : { workflow: name }),
    instructions: fields.optional("instructions"),
    approve: fields.checked("auto") ? "auto" : "manual",
    accept_risk_of_leaks: fields.checked("leaks"),
    allow_writes: fields.checked("writes"),
  };
}
