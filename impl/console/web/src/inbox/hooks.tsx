import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../api";
import { useData } from "../data";
import type { Fields } from "../ui/entered";
import { Do, Form } from "../ui/form";
import { Checkbox, Input, nameInput, Select } from "../ui/inputs";
import { Card, Disclosure, Facts, Loaded } from "../ui/layout";
import { type Column, Table } from "../ui/table";
import { Code } from "../ui/text";
import { useDestinations } from "./queries";

type Hook = Schema["InboxHook"];

const route = "/v1/inbox/hooks/{name}";

const columns: Column<Hook>[] = [
  {
    name: "Hook",
    kind: "main",
    cell: ({ name, url }) => (
      <>
        {name} <p class="clip muted">{url}</p>
      </>
    ),
  },
  { name: "Action", cell: ({ action }) => action },
  { name: "Signature", kind: "extra", cell: ({ signature }) => signature },
  { name: "Events", kind: "extra", cell: ({ events }) => events?.join(", ") ?? "all" },
  {
    name: "",
    cell: ({ name }) => (
      <Do
        label="Delete"
        confirm={`Delete the hook ${name}? Its messages stay.`}
        run={() => ok(api.DELETE(route, { params: { path: { name } } }))}
        done={`Deleted ${name}.`}
      />
    ),
  },
];

export function Hooks() {
  const query = useData(["hooks"], () => ok(api.GET("/v1/inbox/hooks")));
  const empty = <p class="muted">A hook makes a message of each signed delivery from GitHub or another service.</p>;
  return (
    <Card title="Incoming webhooks">
      <Loaded query={query}>{({ hooks }) => <Table rows={hooks} keyOf={({ name }) => name} {...{ columns, empty }} />}</Loaded>
      <Disclosure summary="Add or replace a hook">
        <HookForm />
      </Disclosure>
    </Card>
  );
}

function HookForm() {
  const [saved, setSaved] = useState<Hook>();
  async function save(fields: Fields) {
    const body: Schema["InboxHookRequest"] = {
      action: fields.text("action"),
      signature: fields.text("signature") as Hook["signature"],
      events: fields.list("events"),
      secret: fields.optional("secret"),
      new_secret: fields.checked("new_secret"),
    };
    setSaved(await ok(api.PUT(route, { params: { path: { name: fields.text("hook") } }, body })));
  }
  const signatures = [
    ["github", "GitHub"],
    ["standard", "Standard Webhooks"],
  ] as const;
  return (
    <>
      <Form keep="hook" submit="Save the hook" save={save}>
        <div class="halves">
          <Input label="Hook's name" name="hook" {...nameInput} />
          <Select label="Action of its messages" name="action" defaultValue="general" options={useDestinations()} />
          <Select label="Signed as by" name="signature" defaultValue="github" options={signatures} />
          <Input label="Only these events" name="events" hint="Such as issues.opened. Left empty, it takes all." />
        </div>
        <Input label="Secret" name="secret" type="password" autocomplete="off" hint="Only for a service that makes its own." />
        <Checkbox label="Replace its secret" name="new_secret" />
      </Form>
      {saved && <Facts of={{ "Give the service this URL": <Code text={saved.url} />, "And this secret": <Code text={saved.secret!} /> }} />}
    </>
  );
}
