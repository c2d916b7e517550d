import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { pageSize, useData, usePages } from "../data";
import { useHolds } from "../session";
import { Checkbox, type Fields, Form, Input, TextArea } from "../ui/form";
import { Card, Loaded, Page } from "../ui/layout";
import { type Column, Pager, Table } from "../ui/table";
import { Time } from "../ui/text";
import { repliersHint } from "./action";
import { nextCursor } from "./queries";

export function SettingsPage() {
  const query = useData(["form", "settings"], () => ok(api.GET("/v1/inbox/settings")));
  return (
    <Page title="Inbox settings" tools={<a href="/.well-known/agent.json">What agents see</a>}>
      <Loaded query={query}>{(settings) => <Editor settings={settings} />}</Loaded>
      <Senders />
    </Page>
  );
}

function Editor({ settings }: { settings: Schema["InboxSettings"] }) {
  const owner = useHolds()("owner");
  const registration = settings.registration ?? {};
  function save(fields: Fields) {
    const body: Schema["InboxSettings"] = {
      name: fields.optional("name"),
      description: fields.optional("description"),
      contact_url: fields.optional("contact_url"),
      default_email: fields.optional("default_email"),
      default_auto_reply: fields.optional("default_auto_reply"),
      default_repliers: fields.list("default_repliers"),
      registration: {
        enabled: fields.checked("enabled"),
        per_day: fields.number("per_day"),
        per_address_per_day: fields.number("per_address_per_day"),
        allow_models: owner ? fields.checked("allow_models") : registration.allow_models,
      },
    };
    return ok(api.PUT("/v1/inbox/settings", { body }));
  }
  return (
    <Form submit="Save" done="Saved." save={save}>
      <Card title="Published">
        <div class="halves">
          <Input label="Name" name="name" defaultValue={settings.name} />
          <Input
            label="Contact"
            name="contact_url"
            defaultValue={settings.contact_url}
            hint="Where a sender asks for a token: an https or mailto URL."
          />
        </div>
        <TextArea label="Description" name="description" rows={2} defaultValue={settings.description} />
      </Card>
      <Card title="Messages that fit no action">
        <div class="halves">
          <Input label="Mail them to" name="default_email" inputMode="email" defaultValue={settings.default_email} />
          <Input label="Who may reply" name="default_repliers" defaultValue={settings.default_repliers?.join(", ")} hint={repliersHint} />
        </div>
        <TextArea label="Automatic reply" name="default_auto_reply" rows={2} defaultValue={settings.default_auto_reply} />
      </Card>
      <Card title="Registration">
        <Checkbox label="Senders may get a token by themselves" name="enabled" defaultChecked={registration.enabled} />
        <Checkbox
          label="Their messages may start model calls"
          name="allow_models"
          disabled={!owner}
          defaultChecked={registration.allow_models}
        />
        <div class="halves">
          <Input label="The most in a day" name="per_day" type="number" min={1} defaultValue={registration.per_day?.toString()} />
          <Input
            label="The most from one address"
            name="per_address_per_day"
            type="number"
            min={1}
            defaultValue={registration.per_address_per_day?.toString()}
          />
        </div>
      </Card>
    </Form>
  );
}

const columns: Column<Schema["InboxSender"]>[] = [
  {
    name: "Agent",
    kind: "main",
    cell: ({ id, agent, contact }) => (
      <>
        <Link href={`/messages?sender=${id}`}>{agent}</Link>
        <p class="clip muted">{contact}</p>
      </>
    ),
  },
  { name: "Token", kind: "extra", cell: ({ id }) => id },
  { name: "Address", kind: "extra", cell: ({ address }) => address },
  { name: "Registered", cell: ({ created_at }) => <Time at={created_at} /> },
];

function Senders() {
  const pages = usePages(
    ["senders"],
    (cursor?: string) => ok(api.GET("/v1/inbox/senders", { params: { query: { cursor, limit: pageSize } } })),
    nextCursor,
  );
  const senders = pages.query.data?.senders;
  return senders?.length ? (
    <>
      <h2>Senders that registered</h2>
      <Table rows={senders} keyOf={({ id }) => id} columns={columns} empty={null} />
      <Pager {...pages} />
    </>
  ) : null;
}
