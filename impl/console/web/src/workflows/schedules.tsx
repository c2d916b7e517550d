import { Link, useLocation } from "wouter-preact";
import { api, newIdempotencyKey, ok, type Schema } from "../api";
import { folderHint } from "../bridge/jobs";
import { hasEnded } from "../bridge/controls";
import { useData, useStatus } from "../data";
import { type Condition, Editor, type Version, versionFrom } from "../ui/editor";
import { type Fields, useField } from "../ui/entered";
import { Do } from "../ui/form";
import { Input, nameInput, Select, TextArea } from "../ui/inputs";
import { Card, Empty, Facts, Loaded, Page } from "../ui/layout";
import { KeepsHeight, Release, useHeld } from "../ui/steady";
import { Badge, Time } from "../ui/text";

type Schedule = Schema["Schedule"];
/** What the owner sets. */
type Settings = Schema["ScheduleRequest"] & { id: string };

const route = "/v1/bridge/admin/schedules/{scheduleId}";
const up: [string, string] = ["Schedules", "/schedules"];
const named = (scheduleId: string) => ({ params: { path: { scheduleId } } });

export function SchedulesPage() {
  const query = useData(["runs", "schedules"], () => ok(api.GET("/v1/bridge/admin/schedules")), { refetchInterval: 15_000 });
  const create = !!useStatus().data?.templates.length && (
    <Link class="button primary" href="/schedules/new">
      New schedule
    </Link>
  );
  return (
    <Page title="Schedules" tools={create}>
      <Loaded query={query}>{({ schedules }) => <List schedules={schedules} />}</Loaded>
    </Page>
  );
}

function List({ schedules }: { schedules: Schedule[] }) {
  const held = useHeld(schedules, ({ id }) => id, true);
  if (!held.shown.length) {
    return (
      <Empty title="No schedules yet.">
        <p class="muted">
          A schedule runs a <Link href="/workflows">template</Link> at set times.
        </p>
      </Empty>
    );
  }
  return (
    <>
      {held.shown.map(({ key, row, gone }) => (
        <KeepsHeight key={key}>{gone ? <Card title={key}>It has been deleted.</Card> : <Summary schedule={row} />}</KeepsHeight>
      ))}
      <Release held={held} />
    </>
  );
}

function Summary({ schedule: { id, cron, timezone, templateId, paused, nextAt, lastRun, missed } }: { schedule: Schedule }) {
  const [, go] = useLocation();
  const verb = paused ? "resume" : "pause";
  async function runNow() {
    const params = { ...named(id).params, header: { "Idempotency-Key": newIdempotencyKey() } };
    go(`/workflows/runs/${(await ok(api.POST(`${route}/run`, { params }))).id}`);
  }
  return (
    <Card title={id} tools={<Link href={`/schedules/edit/${id}`}>Edit</Link>}>
      <Facts
        of={{
          Template: templateId,
          When: [<code>{cron}</code>, " ", timezone],
          Next: nextAt ? <Time at={nextAt} /> : <Badge of="paused" />,
          "Last run": lastRun && (
            <Link href={`/workflows/runs/${lastRun.id}`}>
              <Badge of={lastRun.status} /> <Time at={lastRun.createdAt} />
            </Link>
          ),
        }}
      />
      {missed && <p class="notice warn">It did not run when it was last due. {missed}</p>}
      <div class="row">
        <Do
          label={paused ? "Resume" : "Pause"}
          run={() => ok(api.POST(`${route}/${verb}`, named(id)))}
          done={paused ? `Resumed ${id}.` : `Paused ${id}.`}
        />
        {(!lastRun || hasEnded(lastRun.status)) && <Do label="Run now" run={runNow} done="Started the run." />}
      </div>
    </Card>
  );
}

export function NewSchedulePage() {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <Page title="New schedule" up={up}>
      <Loaded query={useStatus()}>
        {({ templates }) => (
          <ScheduleEditor
            keep="schedule"
            load={async () => ({ value: { id: "", cron: "0 3 * * *", timezone, templateId: templates[0]?.id ?? "" } })}
          />
        )}
      </Loaded>
    </Page>
  );
}

export function SchedulePage({ id }: { id: string }) {
  const [, go] = useLocation();
  const remove = () => ok(api.DELETE(route, named(id))).then(() => go("/schedules", { replace: true }));
  return (
    <Page title={id} up={up} tools={<Do label="Delete" confirm={`Delete the schedule ${id}?`} run={remove} done={`Deleted ${id}.`} />}>
      <ScheduleEditor
        keep={`schedule.${id}`}
        load={() => versionFrom<Schedule>(api.GET(route, { ...named(id), parseAs: "text" })).then(settingsOf)}
      />
    </Page>
  );
}

const settingsOf = ({ etag, value: { id, cron, timezone, templateId, inputs, folder } }: Version<Schedule>): Version<Settings> => ({
  etag,
  value: { id, cron, timezone, templateId, inputs, folder },
});

const put = ({ id, ...body }: Settings, header: Condition) =>
  versionFrom<Schedule>(api.PUT(route, { params: { ...named(id).params, header }, body, parseAs: "text" })).then(settingsOf);

function ScheduleEditor({ keep, load }: { keep: string; load: () => Promise<Version<Settings>> }) {
  const [[, go], templates] = [useLocation(), useStatus().data?.templates ?? []];
  const read = (fields: Fields, base: Settings): Settings => {
    const inputs = templates.find(({ id }) => id === fields.text("templateId"))?.inputs ?? [];
    return {
      id: base.id || fields.text("id"),
      cron: fields.text("cron"),
      timezone: fields.optional("timezone"),
      templateId: fields.text("templateId"),
      inputs: Object.fromEntries(inputs.map((name) => [name, fields.raw(`inputs.${name}`)])),
      folder: fields.optional("folder"),
    };
  };
  return (
    <Editor<Settings> keep={keep} load={load} read={read} put={put} saved={() => go("/schedules")}>
      {(settings) => <ScheduleFields settings={settings} templates={templates} />}
    </Editor>
  );
}

function ScheduleFields({ settings, templates }: { settings: Settings; templates: Schema["TemplateOutline"][] }) {
  const [chosen] = useField("templateId", settings.templateId);
  return (
    <Card title="Schedule">
      {!settings.id && <Input label="Name" name="id" {...nameInput} />}
      <div class="halves">
        <Input
          label="When"
          name="cron"
          required
          defaultValue={settings.cron}
          hint="Minute, hour, day of the month, month and day of the week, as for cron."
        />
        <Input label="Time zone" name="timezone" defaultValue={settings.timezone} placeholder="The server's" />
      </div>
      <Select label="Template" name="templateId" defaultValue={settings.templateId} options={templates.map(({ id }) => id)} />
      {templates
        .find(({ id }) => id === chosen)
        ?.inputs.map((name) => (
          <TextArea key={name} label={name} name={`inputs.${name}`} defaultValue={settings.inputs?.[name]} />
        ))}
      <Input label="Folder" name="folder" defaultValue={settings.folder} hint={folderHint} />
    </Card>
  );
}
