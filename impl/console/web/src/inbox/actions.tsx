import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { api, ok, type Schema } from "../api";
import { useData } from "../data";
import { count, percent } from "../format";
import { Form } from "../ui/form";
import { Input, TextArea } from "../ui/inputs";
import { Card, Empty, Facts, Loaded, Page } from "../ui/layout";
import { type Column, Table } from "../ui/table";
import { Encoder } from "./encoder";
import { methods } from "./message";
import { useActions } from "./queries";

const columns: Column<Schema["InboxAction"]>[] = [
  {
    name: "Action",
    kind: "main",
    cell: ({ name, description }) => (
      <>
        <Link href={`/actions/edit/${name}`} class="strong">
          {name}
        </Link>
        <p class="clip muted">{description}</p>
      </>
    ),
  },
  { name: "Address", kind: "extra", cell: ({ email }) => email },
  { name: "Drafted by", kind: "extra", cell: ({ handler }) => handler?.profile ?? handler?.workflow },
  { name: "Sent unedited", cell: ({ name }) => <Unedited action={name} /> },
  { name: "Examples", kind: "extra", cell: ({ examples }) => count(examples.length) },
];

/** How many of the last 30 days' drafts a person sent as they were. Those that nobody read say nothing of their quality. */
function Unedited({ action }: { action: string }) {
  const stats = useData(["stats", "drafts"], () => ok(api.GET("/v1/inbox/stats")));
  const drafts = stats.data?.drafts.find((row) => row.action === action);
  if (!drafts) return null;
  const judged = drafts.unedited + drafts.edited + drafts.unused;
  return (
    <>
      {judged > 0 && <p>{`${count(drafts.unedited)} of ${count(judged)} (${percent(drafts.unedited / judged)})`}</p>}
      {drafts.automatic > 0 && <p class="muted">{count(drafts.automatic)} unread</p>}
    </>
  );
}

export function ActionsPage() {
  const create = (
    <Link class="button primary" href="/actions/new">
      New action
    </Link>
  );
  const empty = (
    <Empty title="No actions yet.">
      <p class="muted">An action is something that agents may ask for, such as billing, and the address of whoever answers.</p>
    </Empty>
  );
  return (
    <Page title="Actions" tools={create}>
      <Loaded query={useActions()}>{(actions) => <Table rows={actions} keyOf={({ name }) => name} {...{ columns, empty }} />}</Loaded>
      <Classifier />
      <Encoder />
    </Page>
  );
}

function Classifier() {
  const [verdict, setVerdict] = useState<Schema["InboxClassification"]>();
  return (
    <Card title="Try the classifier">
      <Form
        keep="classify"
        stays
        submit="Classify"
        save={async (fields) => {
          setVerdict(undefined);
          setVerdict(await ok(api.POST("/v1/inbox/classify", { body: { subject: fields.text("subject"), body: fields.text("body") } })));
        }}
      >
        <Input label="Subject" name="subject" placeholder="I was charged twice" required />
        <TextArea label="Body" name="body" rows={2} />
      </Form>
      <div role="status">
        {verdict && (
          <Facts
            of={{
              "Goes to": <span class="strong">{verdict.action}</span>,
              Confidence: percent(verdict.confidence),
              "Chosen by": methods[verdict.method],
              Nearest: verdict.nearest !== verdict.action && verdict.nearest,
            }}
          />
        )}
      </div>
    </Card>
  );
}
