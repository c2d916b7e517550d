import { api, type Schema } from "../api";
import { useHolds } from "../session";
import { type Condition, Editor, versionFrom } from "../ui/editor";
import type { Fields } from "../ui/entered";
import { Checkbox, Input, TextArea } from "../ui/inputs";
import { Card, Page } from "../ui/layout";
import { HandlerFields, HandlingFields, readHandler, repliersHint } from "./action";
import { Hooks } from "./hooks";
import { Blocks, Senders } from "./senders";

type Settings = Schema["InboxSettings"];

const load = () => versionFrom<Settings>(api.GET("/v1/inbox/settings", { parseAs: "text" }));

const put = (body: Settings, header: Condition) =>
  versionFrom<Settings>(api.PUT("/v1/inbox/settings", { params: { header }, body, parseAs: "text" }));

const labels = {
  contact_url: "Contact",
  default_email: "Mail them to",
  default_repliers: "Who may reply",
  default_auto_reply: "Automatic reply",
};

export function SettingsPage() {
  const owner = useHolds()("owner");
  const read = (fields: Fields, base: Settings): Settings => ({
    name: fields.optional("name"),
    description: fields.optional("description"),
    contact_url: fields.optional("contact_url"),
    default_email: fields.optional("default_email"),
    default_auto_reply: fields.optional("default_auto_reply"),
    default_repliers: fields.list("default_repliers"),
    default_answer_within: fields.optional("default_answer_within"),
    default_escalate_to: fields.optional("default_escalate_to"),
    default_webhook_url: fields.optional("default_webhook_url"),
    default_handler: owner ? readHandler(fields) : base.default_handler,
    registration: {
      enabled: fields.checked("enabled"),
      per_day: fields.number("registration.per_day"),
      per_address_per_day: fields.number("registration.per_address_per_day"),
      allow_models: owner ? fields.checked("allow_models") : base.registration?.allow_models,
    },
  });
  return (
    <Page title="Inbox settings" tools={<a href="/.well-known/agent.json">What agents see</a>}>
      <Editor<Settings> keep="settings" {...{ load, read, put, labels }}>
        {(settings) => <SettingsFields settings={settings} owner={owner} />}
      </Editor>
      <Hooks />
      <Blocks />
      <Senders />
    </Page>
  );
}

function SettingsFields({ settings, owner }: { settings: Settings; owner: boolean }) {
  const registration = settings.registration ?? {};
  return (
    <>
      <Card title="Published">
        <div class="halves">
          <Input label="Name" name="name" defaultValue={settings.name} />
          <Input
            label={labels.contact_url}
            name="contact_url"
            defaultValue={settings.contact_url}
            hint="Where a sender asks for a token: an https or mailto URL."
          />
        </div>
        <TextArea label="Description" name="description" rows={2} defaultValue={settings.description} />
      </Card>
      <Card title="Messages that fit no action">
        <div class="halves">
          <Input label={labels.default_email} name="default_email" inputMode="email" defaultValue={settings.default_email} />
          <Input
            label={labels.default_repliers}
            name="default_repliers"
            defaultValue={settings.default_repliers?.join(", ")}
            hint={repliersHint}
          />
        </div>
        <TextArea label={labels.default_auto_reply} name="default_auto_reply" rows={2} defaultValue={settings.default_auto_reply} />
        <HandlingFields
          prefix="default_"
          answer_within={settings.default_answer_within}
          escalate_to={settings.default_escalate_to}
          webhook_url={settings.default_webhook_url}
          webhook_secret={settings.default_webhook_secret}
        />
        {owner && <HandlerFields handler={settings.default_handler} />}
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
          <Input
            label="The most in a day"
            name="registration.per_day"
            type="number"
            min={1}
            defaultValue={registration.per_day?.toString()}
          />
          <Input
            label="The most from one address"
            name="registration.per_address_per_day"
            type="number"
            min={1}
            defaultValue={registration.per_address_per_day?.toString()}
          />
        </div>
      </Card>
    </>
  );
}
