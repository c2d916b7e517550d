import { useLocation } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { useStatus } from "../data";
import { parseTypedObject, pretty } from "../json";
import { useHolds } from "../session";
import { type Condition, Editor, type Version, versionFrom } from "../ui/editor";
import { type Fields, useField } from "../ui/entered";
import { Do } from "../ui/form";
import { Checkbox, Input, nameInput, Select, TextArea } from "../ui/inputs";
import { Card, Disclosure, Page } from "../ui/layout";
import { Code } from "../ui/text";

type Action = Schema["InboxActionRequest"] & { name: string; webhook_secret?: string };
type Handler = Schema["InboxHandler"];

const route = "/v1/inbox/actions/{name}";
const up: [string, string] = ["Actions", "/actions"];

export const repliersHint = "Addresses and @domains whose mailed replies count. Left empty, it is the address's own domain.";

export const NewActionPage = () => (
  <Page title="New action" up={up}>
    <ActionEditor keep="action" load={async () => ({ value: { name: "", description: "", email: "" } })} />
  </Page>
);

export function ActionPage({ id: name }: { id: string }) {
  const [, go] = useLocation();
  const params = { path: { name } };
  const remove = () => ok(api.DELETE(route, { params })).then(() => go("/actions", { replace: true }));
  return (
    <Page
      title={name}
      up={up}
      tools={<Do label="Delete" confirm={`Delete the action ${name}? Its messages stay.`} run={remove} done={`Deleted ${name}.`} />}
    >
      <ActionEditor keep={`action.${name}`} load={() => versionFrom(api.GET(route, { params, parseAs: "text" }))} />
    </Page>
  );
}

const oneLine = (text: string) => text.replace(/\s*[\r\n]\s*/g, " ").trim();

const labels = { email: "Mail it to", auto_reply: "Automatic reply", repliers: "Who may reply" };

function read(fields: Fields, base: Action, owner: boolean): Action {
  // An imported example may have several lines. It is shown as one, and kept as it was unless it is edited.
  const originals = new Map(base.examples?.map((example) => [oneLine(example), example]));
  const lines = fields.text("examples").split("\n").map(oneLine).filter(Boolean);
  return {
    name: base.name || fields.text("name"),
    description: fields.text("description"),
    email: fields.text("email"),
    auto_reply: fields.optional("auto_reply"),
    repliers: fields.list("repliers"),
    answer_within: fields.optional("answer_within"),
    escalate_to: fields.optional("escalate_to"),
    webhook_url: fields.optional("webhook_url"),
    examples: lines.map((line) => originals.get(line) ?? line),
    parameters: parseTypedObject("Parameters", fields.text("parameters")),
    response_schema: parseTypedObject("Response schema", fields.text("response_schema")),
    handler: owner ? readHandler(fields) : base.handler,
  };
}

const put = ({ name, ...body }: Action, header: Condition) =>
  versionFrom<Action>(api.PUT(route, { params: { path: { name }, header }, body, parseAs: "text" }));

function ActionEditor({ keep, load }: { keep: string; load: () => Promise<Version<Action>> }) {
  const owner = useHolds()("owner");
  const [, go] = useLocation();
  return (
    <Editor<Action> {...{ keep, load, put, labels }} read={(fields, base) => read(fields, base, owner)} saved={() => go("/actions")}>
      {(action) => <ActionFields action={action} owner={owner} />}
    </Editor>
  );
}

function ActionFields({ action, owner }: { action: Action; owner: boolean }) {
  return (
    <>
      <Card title="Routing">
        <div class="halves">
          {!action.name && <Input label="Name" name="name" {...nameInput} />}
          <Input label={labels.email} name="email" inputMode="email" defaultValue={action.email} />
        </div>
        <TextArea
          label="Description"
          name="description"
          rows={2}
          required
          defaultValue={action.description}
          hint="Published, and learnt by the classifier."
        />
        <TextArea
          label="Examples"
          name="examples"
          defaultValue={action.examples?.map(oneLine).join("\n")}
          hint="Messages that belong here, one on each line. Never published."
        />
        <TextArea
          label={labels.auto_reply}
          name="auto_reply"
          rows={2}
          defaultValue={action.auto_reply}
          hint="Given to the sender at once."
        />
        <Input label={labels.repliers} name="repliers" defaultValue={action.repliers?.join(", ")} hint={repliersHint} />
      </Card>
      <Card title="Deadline and webhook">
        <HandlingFields {...action} />
      </Card>
      <Card title="Schemas">
        <div class="halves">
          <TextArea
            label="Parameters"
            name="parameters"
            class="mono"
            rows={5}
            defaultValue={pretty(action.parameters)}
            hint="A JSON Schema of what senders give."
          />
          <TextArea
            label="Response schema"
            name="response_schema"
            class="mono"
            rows={5}
            defaultValue={pretty(action.response_schema)}
            hint="A JSON Schema of the answer's data. It becomes the response form."
          />
        </div>
      </Card>
      <Card title="Handler">
        {owner ? <HandlerFields handler={action.handler} /> : <p class="muted">Only the owner can change what drafts the responses.</p>}
      </Card>
    </>
  );
}

type Handling = Pick<Action, "answer_within" | "escalate_to" | "webhook_url" | "webhook_secret">;

/** The settings have these fields too, under names with a prefix. */
export function HandlingFields({ prefix = "", answer_within, escalate_to, webhook_url, webhook_secret }: Handling & { prefix?: string }) {
  return (
    <>
      <div class="halves">
        <Input
          label="Time to answer"
          name={`${prefix}answer_within`}
          defaultValue={answer_within}
          hint="Such as 4h or 2 days. Staff are reminded after three quarters of it."
        />
        <Input
          label="Escalate to"
          name={`${prefix}escalate_to`}
          inputMode="email"
          defaultValue={escalate_to}
          hint="Who is mailed when a message is overdue."
        />
      </div>
      <Input
        label="Post it to"
        name={`${prefix}webhook_url`}
        inputMode="url"
        defaultValue={webhook_url}
        hint="Your backend's URL, or a Slack incoming webhook. Once it is saved, the secret that signs the posts is shown here."
      />
      {webhook_secret && (
        <Disclosure summary="The webhook's secret">
          <Code text={webhook_secret} />
        </Disclosure>
      )}
    </>
  );
}

/** The option of the list "Drafted by" that stands for a handler. */
function drafterOf({ profile, workflow }: Handler) {
  if (profile) return `profile ${profile}`;
  return workflow ? `workflow ${workflow}` : "";
}

export function HandlerFields({ handler = {} }: { handler?: Handler }) {
  const status = useStatus().data;
  const [drafter] = useField("handler", drafterOf(handler));
  const drafters = [
    ...(status?.inferenceProfiles ?? []).map((name) => `profile ${name}`),
    ...(status?.templates ?? []).map(({ id }) => `workflow ${id}`),
  ];
  return (
    <>
      <Select label="Drafted by" name="handler" defaultValue={drafterOf(handler)} options={[["", "Nothing: people answer"], ...drafters]} />
      {drafter && (
        <>
          <TextArea
            label="Instructions"
            name="handler.instructions"
            defaultValue={handler.instructions}
            hint="What the model should know and do."
          />
          <Checkbox label="Send drafts unread" name="handler.approve" defaultChecked={handler.approve === "auto"} />
          <Checkbox
            label="Accept the risk of leaks"
            name="handler.accept_risk_of_leaks"
            defaultChecked={handler.accept_risk_of_leaks}
            hint="A sender's text can steer the model into repeating whatever it can see."
          />
        </>
      )}
      {drafter.startsWith("workflow") && (
        <Checkbox label="Let the workflow change files" name="handler.allow_writes" defaultChecked={handler.allow_writes} />
      )}
    </>
  );
}

export function readHandler(fields: Fields): Handler | undefined {
  const [kind, name] = fields.list("handler");
  if (!kind) return;
  return {
    ...(kind === "profile" ? { profile: name } : { workflow: name }),
    instructions: fields.optional("handler.instructions"),
    approve: fields.checked("handler.approve") ? "auto" : "manual",
    accept_risk_of_leaks: fields.checked("handler.accept_risk_of_leaks"),
    allow_writes: fields.checked("handler.allow_writes"),
  };
}
