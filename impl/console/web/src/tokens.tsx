import { useState } from "preact/hooks";
import { api, ok, type Schema } from "./api";
import { preferred } from "./bridge/overview";
import { Spending } from "./bridge/usage";
import { scopeValues } from "./contract.gen";
import { useData, useStatus } from "./data";
import { type Fields, useField } from "./ui/entered";
import { Do, Form } from "./ui/form";
import { Checkbox, Input, nameInput, Select } from "./ui/inputs";
import { DialogButton, Loaded, Page } from "./ui/layout";
import { type Column, Table } from "./ui/table";
import { Badge, Code, Time } from "./ui/text";

const meanings: Record<Schema["Scope"], string> = {
  read: "See models, and its own jobs.",
  submit: "Make calls. It needs read too.",
  control: "Pause, resume, cancel and retry its jobs.",
  workflows: "Start runs.",
  host: "Claim anyone's channel jobs.",
  "inbox:send": "Write to the inbox, as an outside agent.",
  "inbox:respond": "Answer messages.",
  "inbox:manage": "Use the inbox's pages, as staff.",
  metrics: "Read /metrics, as Prometheus does.",
};

const revoke = (id: string) => () => ok(api.POST("/v1/bridge/admin/tokens/revoke", { body: { id } }));

const hasExpired = ({ expiresAt }: Schema["TokenInfo"]) => !!expiresAt && Date.parse(expiresAt) <= Date.now();

const columns: Column<Schema["TokenInfo"]>[] = [
  { name: "Status", cell: (token) => <Badge of={token.revoked ? "revoked" : hasExpired(token) ? "expired" : "active"} /> },
  {
    name: "Name and scopes",
    kind: "main",
    cell: (token) => (
      <>
        <p class="strong">{token.node ? `${token.id} on ${token.node}` : token.id}</p>
        <p class="muted">{token.owner ? "everything" : token.scopes.join(", ")}</p>
        {token.budget && token.spent && !token.revoked && <Spending budget={token.budget} spent={token.spent} />}
      </>
    ),
  },
  { name: "Profiles", kind: "extra", cell: (token) => (token.owner ? "all" : token.profiles.join(", ")) },
  { name: "Made", kind: "extra", cell: (token) => <Time at={token.createdAt} /> },
  { name: "Expires", kind: "extra", cell: (token) => token.expiresAt && <Time at={token.expiresAt} /> },
  {
    name: "",
    cell: ({ id, owner, revoked, profiles, budget }) =>
      !owner &&
      !revoked && (
        <div class="row">
          {profiles.length > 0 && <ChangeBudget {...{ id, budget }} />}
          <Do label="Revoke" confirm={`End every token of ${id}?`} run={revoke(id)} done={`Revoked ${id}.`} />
        </div>
      ),
  },
];

function budgetOf(fields: Fields): Schema["Budget"] | undefined {
  const [calls, tokens] = [fields.number("calls"), fields.number("tokens")];
  return calls || tokens ? { calls, tokens, per: fields.text("per") as Schema["BudgetPeriod"] } : undefined;
}

function BudgetFields({ budget }: { budget?: Schema["Budget"] }) {
  return (
    <fieldset>
      <legend>Budget. Left empty, there is none</legend>
      <Input label="Most calls" name="calls" type="number" min={1} defaultValue={String(budget?.calls ?? "")} />
      <Input label="Most tokens" name="tokens" type="number" min={1} defaultValue={String(budget?.tokens ?? "")} />
      <Select label="In each" name="per" options={["day", "week", "month"]} defaultValue={budget?.per ?? "day"} />
    </fieldset>
  );
}

function ChangeBudget({ id, budget }: { id: string; budget?: Schema["Budget"] }) {
  const save = (fields: Fields) => ok(api.POST("/v1/bridge/admin/tokens/budget", { body: { id, budget: budgetOf(fields) } }));
  return (
    <DialogButton label="Budget" title={`The budget of ${id}`}>
      <Form keep={`budget.${id}`} submit="Save" save={save} done="Saved the budget.">
        <BudgetFields budget={budget} />
      </Form>
    </DialogButton>
  );
}

export function TokensPage() {
  const query = useData(["tokens"], () => ok(api.GET("/v1/bridge/admin/tokens")));
  return (
    <Page
      title="Tokens"
      about="Give each program, sender and member of staff one of their own."
      tools={
        <DialogButton primary label="New token" title="New token">
          <NewToken taken={query.data?.tokens.map(({ id }) => id) ?? []} />
        </DialogButton>
      }
    >
      <Loaded query={query}>
        {({ tokens }) => <Table rows={tokens.toReversed()} keyOf={(token) => token.id + token.createdAt} columns={columns} empty={null} />}
      </Loaded>
    </Page>
  );
}

function NewToken({ taken }: { taken: string[] }) {
  const [issued, setIssued] = useState<Schema["IssuedToken"]>();
  async function save(fields: Fields) {
    const lastDay = fields.optional("lastDay");
    const body = {
      id: fields.text("name"),
      scopes: fields.chosen<Schema["Scope"]>("scopes"),
      profiles: fields.chosen("profiles"),
      budget: budgetOf(fields),
      expiresAt: lastDay && new Date(`${lastDay}T23:59:59`).toISOString(),
    };
    if (body.scopes.length === 0) throw new Error("Tick at least one scope.");
    const header = fields.checked("sameCaller") ? {} : { "If-None-Match": "*" };
    setIssued(await ok(api.POST("/v1/bridge/admin/tokens", { params: { header }, body })));
  }
  return issued ? (
    <>
      <p role="status">Copy the token of {issued.principal.id} now. It is not shown again.</p>
      <Code text={issued.token} />
      {issued.webhook_secret && (
        <>
          <p>This secret signs its callbacks:</p>
          <Code text={issued.webhook_secret} />
        </>
      )}
    </>
  ) : (
    <Form keep="token" submit="Create" save={save}>
      <TokenFields taken={taken} />
    </Form>
  );
}

/** Nothing is ticked at first, so a token has only the rights that were chosen for it. */
function TokenFields({ taken }: { taken: string[] }) {
  const { profiles = [], configuration } = useStatus().data ?? {};
  const usual = [preferred(profiles), ...(configuration?.profiles[preferred(profiles)]?.fallback ?? [])];
  const [name] = useField("name", "");
  const [scopes, setScopes] = useField<Schema["Scope"][]>("scopes", []);
  const runsJobs = scopes.includes("submit") || scopes.includes("workflows");
  function tick(scope: Schema["Scope"], ticked: boolean) {
    const added: Schema["Scope"][] = scope === "submit" ? ["submit", "read"] : [scope];
    setScopes(ticked ? [...new Set([...scopes, ...added])] : scopes.filter((other) => other !== scope));
  }
  return (
    <>
      <Input label="Name" name="name" {...nameInput} />
      {taken.includes(name) && (
        <Checkbox label={`Let it see the jobs and messages of ${name}`} name="sameCaller" value={name} hint="That name is or was in use." />
      )}
      <fieldset>
        <legend>Scopes</legend>
        {scopeValues.map((scope) => (
          <Checkbox
            key={scope}
            label={scope}
            hint={meanings[scope]}
            name="scopes"
            value={scope}
            checked={scopes.includes(scope)}
            onCheck={(ticked) => tick(scope, ticked)}
          />
        ))}
      </fieldset>
      {(runsJobs || scopes.includes("host")) && (
        <fieldset>
          <legend>Profiles that it may run</legend>
          {profiles.map((profile) => (
            <Checkbox key={profile} label={profile} name="profiles" value={profile} defaultChecked={runsJobs && usual.includes(profile)} />
          ))}
        </fieldset>
      )}
      {runsJobs && <BudgetFields />}
      <Input label="Last day" name="lastDay" type="date" hint="Left empty, it never expires." />
    </>
  );
}
