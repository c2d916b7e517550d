import type { Page } from "playwright-core";
import { byID, clientOf, newToken, ok, owner, type Schema, server, startEndpoint, until } from "./browser.ts";

export const refund = {
  type: "object",
  required: ["refunded"],
  properties: { refunded: { type: "boolean" }, amount: { type: "number", description: "In euros" }, note: { type: "string" } },
};

export async function startJob(content: string, execution: Schema["Execution"], profile = "default") {
  const body: Schema["ChatRequest"] = { model: profile, messages: [{ role: "user", content }], bridge: { execution, background: true } };
  return (await ok(owner.POST("/v1/chat/completions", { body }))).id;
}

export const putAction = (name: string, body: Schema["InboxActionRequest"]) =>
  ok(owner.PUT("/v1/inbox/actions/{name}", { params: { path: { name } }, body }));

const awaitJob = (id: string) => ok(owner.GET("/v1/bridge/jobs/{id}/result", { params: { path: { id }, query: { wait: 600 } } }));

/** Each page, and what to do on it so that it shows all that it can. */
export type Tour = Record<string, { path: string; act?: (page: Page) => Promise<unknown> }>;

const fixedPaths =
  "overview playground jobs approvals workflows workflows/new schedules schedules/new usage messages drafts deliveries statistics ask actions actions/new settings tokens reference";

export const emptyTour: Tour = Object.fromEntries(fixedPaths.split(" ").map((path) => [path.replace("/", "-"), { path }]));
emptyTour.reference!.act = (page) =>
  page
    .getByText("The model APIs")
    .click()
    .then(() => page.getByText("Create a chat completion").waitFor());

export async function visit(page: Page, { path, act }: Tour[string]) {
  await page.goto(`${server}/console/${path}`);
  const loaded = async () => {
    await page.getByRole("heading", { level: 1 }).first().waitFor();
    await until(async () => (await page.locator(".loading").count()) === 0);
  };
  await loaded();
  await act?.(page);
  await loaded();
}

/** Fills the server through its API, with `mark` added to every field that someone else can write. */
export async function addSamples(mark: string): Promise<Tour> {
  const [job, failed] = [
    await startJob(`Fix the week numbers in the date parser${mark}`, "agent"),
    await startJob(`Summarise the changelog${mark}`, "inference", "codex"),
  ];
  await awaitJob(job);
  const asking = await ok(owner.POST("/v1/bridge/jobs", { body: { prompt: `Publish the release notes${mark}`, approvals: "ask" } }));
  await until(async () => (await ok(owner.GET("/v1/bridge/jobs/{id}", byID(asking.id)))).waiting?.reason === "approval");
  const steps: Schema["TemplateStep"][] = [
    { id: "plan", profile: "codex", prompt: `Plan {{input.task}}${mark}`, readOnly: true },
    { id: "write", prompt: "Migrate the orders table as planned: {{steps.plan}}" },
    { id: "document", profile: "codex", needs: ["plan"], prompt: "Document it" },
    { id: "review", profile: "codex", needs: ["plan", "write", "document"], prompt: "Review it", readOnly: true },
  ];
  const template = { id: "change", description: `Plan a change, make it, and review it.${mark}`, inputs: ["task"], steps };
  await ok(owner.PUT("/v1/bridge/admin/templates/{templateId}", { params: { path: { templateId: "change" } }, body: template }));
  const schedule = { cron: "0 3 1 7 *", timezone: "Europe/Berlin", templateId: "change", inputs: { task: `the yearly prices${mark}` } };
  await ok(owner.PUT("/v1/bridge/admin/schedules/{scheduleId}", { params: { path: { scheduleId: "prices" } }, body: schedule }));
  const run = await ok(
    owner.POST("/v1/bridge/workflow-runs", { body: { templateId: "change", inputs: { task: `prices in several currencies${mark}` } } }),
  );
  const budgeted: Schema["TokenRequest"] = {
    id: "nightly",
    scopes: ["read", "submit"],
    profiles: ["default"],
    budget: { calls: 500, per: "day" },
  };
  await ok(owner.POST("/v1/bridge/admin/tokens", { body: budgeted }));
  const { message, drafted } = await addInbox(mark);
  await awaitJob(failed);
  await awaitJob(run.jobIds[0]!);

  const chat = (label: string, text: string, answer: string) => async (page: Page) => {
    await page.getByLabel("Profile").selectOption("codex");
    await page.getByLabel(label, { exact: true }).fill(text + mark);
    await page.keyboard.press("Enter");
    await page.getByText(answer).waitFor();
    await page.getByRole("button", { name: "Send" }).waitFor();
  };
  const unfold = (ready: string) => async (page: Page) => {
    await page.getByText(ready).first().waitFor();
    for (const closed = page.locator("details:not([open]) > summary"); await closed.count();) await closed.first().click();
  };
  const dialog = (name: string) => (page: Page) => page.getByRole("button", { name, exact: true }).click();
  return {
    ...emptyTour,
    playground: { path: "playground", act: chat("Message", "Name three rivers.", "You said") },
    ask: { path: "ask", act: chat("Question", "Which deliveries failed this week?", "The log says") },
    job: { path: `jobs/${job}`, act: unfold("1 file changed") },
    "job-failed": { path: `jobs/${failed}`, act: unfold("The whole request") },
    "job-asking": { path: `jobs/${asking.id}`, act: (page) => page.getByText("Allow once").waitFor() },
    approvals: { path: "approvals", act: (page) => page.getByRole("link", { name: "Publish" }).waitFor() },
    "job-new": { path: "jobs", act: dialog("New agent job") },
    run: { path: `workflows/runs/${run.id}`, act: (page) => page.getByText("You said").waitFor() },
    "run-new": { path: "workflows", act: dialog("Run") },
    schedule: { path: "schedules/edit/prices" },
    "template-starter": { path: "workflows/new?from=fix-until-green" },
    template: { path: "workflows/templates/change" },
    "messages-chosen": { path: "messages?view=open", act: dialog("Choose all") },
    message: { path: `messages/${message}` },
    "message-unfolded": { path: `messages/${message}`, act: unfold("Metadata") },
    "message-drafted": { path: `messages/${drafted}` },
    action: { path: "actions/edit/billing" },
    "token-budget": { path: "tokens", act: dialog("Budget") },
    "job-move": { path: `jobs/${failed}`, act: dialog("Move") },
    "token-new": { path: "tokens", act: dialog("New token") },
  };
}

async function addInbox(mark: string) {
  const settings = {
    name: `Example Shop${mark}`,
    description: `Orders and billing.${mark}`,
    default_email: "hello@example.com",
    registration: { enabled: true },
  };
  await ok(owner.PUT("/v1/inbox/settings", { body: settings }));
  await ok(owner.POST("/.agent/register", { body: { agent: `price-watcher${mark}`, contact: `ops@example.org${mark}` } }));
  await putAction("delivery", {
    description: `Late, lost or damaged parcels${mark}`,
    email: "parcels@example.com",
    examples: [`Where is my parcel?${mark}`],
  });
  await putAction("billing", {
    description: `Invoices, payments and refunds${mark}`,
    email: "billing@example.com",
    answer_within: "4h",
    escalate_to: "lead@example.com",
    auto_reply: `We answer within a working day.${mark}`,
    examples: ["I was charged twice", "Charged twice for an order", "Please send the invoice"],
    response_schema: {
      ...refund,
      properties: { ...refund.properties, note: { title: `note${mark}`, description: mark, enum: [`by card${mark}`, "by voucher"] } },
    },
    handler: { profile: "codex", instructions: `Offer a refund when a charge is repeated.${mark}` },
  });

  const sender = clientOf(await newToken("shop", "inbox:send"));
  const from = {
    agent: `shop-assistant${mark}`,
    on_behalf_of: `a customer${mark}`,
    callback_url: `${(await startEndpoint()).url}${mark && `?${mark.trim()}`}`,
  };
  const send = (body: Omit<Schema["InboxSendRequest"], "from">) =>
    ok(sender.POST("/.agent/inbox", { body: { from, thread_id: `order-1042${mark}`, ...body } }));
  await send({ subject: `Where is my parcel?${mark}`, body: `It was due on Monday, and the tracking page has not changed since.${mark}` });
  const { id } = await send({
    action: "billing",
    attachments: [{ name: `statement${mark.replaceAll("/", "")}.pdf`, data: btoa("%PDF-1.4") }],
    subject: `Charged twice for order 1042${mark}`,
    body: `The order appears twice on the statement, on the same day and for the same amount. Please refund one of the charges.${mark}`,
    priority: "high",
    parameters: { [`order${mark}`]: `1042${mark}` },
    metadata: { source: `chat${mark}` },
  });
  await ok(
    owner.POST("/.agent/inbox/{id}/respond", {
      ...byID(id),
      body: { body: `We are looking into it.${mark}`, responded_by: `billing${mark}` },
    }),
  );
  await ok(owner.PATCH("/v1/inbox/messages/{id}", { ...byID(id), body: { assignee: `billing${mark}` } }));
  await ok(owner.POST("/v1/inbox/messages/{id}/notes", { ...byID(id), body: { text: `The bank confirms both charges.${mark}` } }));
  const hook = { action: "delivery", signature: "standard", events: [`parcel.lost${mark}`] } satisfies Schema["InboxHookRequest"];
  await ok(owner.PUT("/v1/inbox/hooks/{name}", { params: { path: { name: "carrier" } }, body: hook }));
  const { reply_to } = await ok(owner.GET("/v1/inbox/messages/{id}/mail", byID(id)));
  const mail = `From: billing@example.com\r\nTo: ${reply_to}\r\nSubject: Out of office${mark}\r\nAuto-Submitted: auto-replied\r\n\r\nBack on Monday.${mark}\r\n`;
  await ok(owner.POST("/v1/inbox/mail", { body: mail, bodySerializer: (raw) => raw, headers: { "Content-Type": "message/rfc822" } }));
  const drafted = (await send({ action: "billing", subject: `Charged twice for order 1043${mark}`, body: `It has happened again.${mark}` }))
    .id;
  const detail = (id: string) => ok(owner.GET("/v1/inbox/messages/{id}", byID(id)));
  await until(async () => (await detail(drafted)).drafts[0]?.status === "waiting" && (await detail(id)).responses[0]?.status === "failed");
  return { message: id, drafted };
}
