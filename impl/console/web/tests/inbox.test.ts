import assert from "node:assert/strict";
import { test } from "node:test";
import {
  byID,
  card,
  clientOf,
  field,
  fill,
  follow,
  newToken,
  ok,
  owner,
  press,
  type Schema,
  see,
  seeStatus,
  signedIn,
  startEndpoint,
  until,
} from "./browser.ts";
import { putAction, refund } from "./sample.ts";

const [sender, staff] = [clientOf(await newToken("shop", "inbox:send")), await newToken("staff", "inbox:manage")];

const send = async (message: Partial<Schema["InboxSendRequest"]>) =>
  (await ok(sender.POST("/.agent/inbox", { body: { from: { agent: "shop" }, ...message } }))).id;
const poll = (id: string) => ok(sender.GET("/.agent/inbox/{id}", byID(id)));
const getAction = (name: string) => ok(owner.GET("/v1/inbox/actions/{name}", { params: { path: { name } } }));

test("staff create an action, and try the classifier on it", async (t) => {
  const page = await signedIn(t, "/actions", staff);
  await follow(page, "New action");
  await fill(page, {
    Name: "billing",
    "Mail it to": " billing@example.com ",
    Description: "Invoices and refunds",
    Examples: "I was charged twice\r\n\r\n Refund my payment \r\n",
    "Who may reply": "a@example.com; @example.org",
    "Response schema": "{",
  });
  await press(page, "Save");
  await see(page, "Response schema is not JSON");
  await fill(page, { "Response schema": JSON.stringify(refund), "Mail it to": "billing" });
  await press(page, "Save");
  await see(page.getByRole("alert"), /^Mail it to: /);
  await fill(page, { "Mail it to": " billing@example.com " });
  await press(page, "Save");
  await fill(page, { Subject: "I was charged twice" });
  await press(page, "Classify");
  await see(page.getByRole("status"), "billing");

  const { examples, repliers, response_schema } = await getAction("billing");
  assert.deepEqual(
    [examples, repliers, response_schema],
    [["I was charged twice", "Refund my payment"], ["a@example.com", "@example.org"], refund],
  );
});

test("saving an action unedited changes nothing", async (t) => {
  const handler = { profile: "codex", instructions: "Offer a refund", approve: "manual" } as const;
  await putAction("refunds", {
    description: "Refunds",
    email: "r@example.com",
    examples: ["Two\nlines"],
    response_schema: refund,
    handler,
  });
  const before = await getAction("refunds");
  for (const token of [undefined, staff]) {
    const page = await signedIn(t, "/actions/edit/refunds", token);
    await press(page, "Save");
    await see(page, "Try the classifier");
    assert.deepEqual({ ...(await getAction("refunds")), updated_at: before.updated_at }, before);
  }
});

test("staff find a message, answer it in the schema's form, and replay its callback", async (t) => {
  const endpoint = await startEndpoint();
  await send({ subject: "Opening hours" });
  const id = await send({
    from: { agent: "shop", callback_url: endpoint.url },
    action: "billing",
    subject: "Charged twice",
    parameters: { order: JSON.rawJSON("12345678901234567891") },
  });
  const page = await signedIn(t, "/messages", staff);
  await see(page, "Opening hours");
  await fill(page, { Search: "charged" });
  await page.getByText("Opening hours").waitFor({ state: "detached" });
  await follow(page, "Charged twice");
  await see(page, "12345678901234567891");

  await fill(page, { Response: "Refunded.", amount: "49,5" });
  await press(page, "Send response");
  assert.equal(await page.locator("select:invalid").count(), 1, "a required field is empty");
  await field(page, "refunded").selectOption("no");
  await press(page, "Send response");
  await see(page, "amount must be a number");
  await fill(page, { amount: "49.5" });
  await press(page, "Send response");
  await seeStatus(page, "answered");
  assert.equal(await field(page, "Response").inputValue(), "");

  await see(card(page, "Deliveries"), "410");
  endpoint.status = 200;
  await press(card(page, "Deliveries"), "Replay");
  await until(() => endpoint.accepted === 1);
  const { response } = await poll(id);
  assert.deepEqual([response?.body, response?.structured_data], ["Refunded.", { refunded: false, amount: 49.5 }]);
});

test("staff edit and approve a draft", async (t) => {
  const id = await send({ action: "refunds", subject: "Charged twice again" });
  const page = await signedIn(t, "/drafts", staff);
  assert.equal(await field(page, "refunded").inputValue(), "true");
  assert.equal((await poll(id)).response, null);
  await fill(page, { amount: "40" });
  await press(page, "Approve and send");
  await see(page, "Approved and sent by staff");
  await see(page, '"amount": 40');
  await press(page, "Update the list");
  await see(page, "No draft is waiting.");
  const { response } = await poll(id);
  assert.deepEqual(
    [response?.body, response?.structured_data],
    ["Sorry about that. The second charge is refunded.", { refunded: true, amount: 40 }],
  );
});

test("the response form takes dates, lists and text that may be null, and names a field by its label", async (t) => {
  const properties = {
    due: { type: "string", format: "date" },
    note: { type: ["string", "null"] },
    code: { anyOf: [{ type: "string" }, { type: "null" }] },
    items: { type: "array", items: { type: "string" } },
    n: { type: "integer", minimum: 3, title: "Boxes" },
  };
  await putAction("orders", { description: "Orders", email: "o@example.com", response_schema: { properties, required: ["code"] } });
  const id = await send({ action: "orders", subject: "When?" });
  const page = await signedIn(t, `/messages/${id}`, staff);
  await fill(page, { due: "2027-01-04", note: "by van", items: "pen\r\n\r\n ink", Boxes: "2" });
  await press(page, "Send response");
  await see(page.getByRole("alert"), "Boxes: it must be at least 3.");
  await fill(page, { Boxes: "3" });
  await press(page, "Send response");
  await seeStatus(page, "answered");
  assert.deepEqual((await poll(id)).response?.structured_data, {
    due: "2027-01-04",
    note: "by van",
    code: null,
    items: ["pen", "ink"],
    n: 3,
  });
});

test("callbacks that are still being retried are found under failed, and replayed at once", async (t) => {
  const endpoint = await startEndpoint(503);
  for (const subject of ["First parcel", "Second parcel"]) {
    const id = await send({ from: { agent: "shop", callback_url: endpoint.url }, subject });
    await ok(owner.POST("/.agent/inbox/{id}/respond", { ...byID(id), body: { body: "On its way." } }));
  }
  const page = await signedIn(t, "/deliveries?status=failed&kind=callback", staff);
  for (const subject of ["First parcel", "Second parcel"]) await see(page.getByRole("row", { name: subject }), "failing");
  await press(page, "Replay all that fail");
  await see(page, "Trying 2 deliveries again.");
  endpoint.status = 200;
});

test("staff reroute a message, follow its thread, and change the settings", async (t) => {
  await send({ subject: "First word", thread_id: "t&1" });
  const id = await send({ subject: "Zebra", thread_id: "t&1" });
  const page = await signedIn(t, `/messages/${id}`, staff);
  await page.getByText("Reroute").click();
  await field(page, "The right action").selectOption("billing");
  await press(page, "Move");
  await see(page, "general to billing, by staff");
  await follow(page, "As a list");
  await see(page.getByRole("table"), "First word");
  assert.equal(await page.getByRole("table").getByRole("link").count(), 2);

  await follow(page, "Settings");
  await fill(page, { Name: "Example Shop" });
  await press(page, "Save");
  await see(page, "Saved.");
  assert.equal((await ok(owner.GET("/.well-known/agent.json"))).name, "Example Shop");
});

test("staff delete a message", async (t) => {
  const id = await send({ subject: "Forget me" });
  const page = await signedIn(t, `/messages/${id}`, staff);
  await press(page, "Delete");
  await page.waitForURL("**/messages");
  assert.equal((await sender.GET("/.agent/inbox/{id}", byID(id))).response.status, 404);
});

test("a question about the inbox is answered through functions that only read", async (t) => {
  const endpoint = await startEndpoint();
  const id = await send({ from: { agent: "shop", callback_url: endpoint.url }, subject: "Hello" });
  await ok(owner.POST("/.agent/inbox/{id}/respond", { ...byID(id), body: { body: "Hello." } }));
  await until(async () => (await ok(owner.GET("/v1/inbox/messages/{id}", byID(id)))).responses[0]?.status === "failed");

  const page = await signedIn(t, "/ask");
  await press(page, "Which deliveries failed this week?");
  const asked = page.waitForRequest("**/v1/chat/completions");
  await press(page, "Send");
  await see(page, new RegExp(`The log says.*${endpoint.url}`));
  const { tools }: Schema["ChatRequest"] = (await asked).postDataJSON();
  assert.match(tools!.map((tool) => `${tool.function.name} `).join(""), /^((get|list)Inbox\w+ ){7}$/);
});

test("staff approve an answer for reuse, see it beside a similar message, and withdraw it", async (t) => {
  const first = await send({ action: "billing", subject: "Is there a discount on lanterns?" });
  await ok(owner.POST("/.agent/inbox/{id}/respond", { ...byID(first), body: { body: "Account 4411 gets 10%.", responded_by: "owner" } }));
  const page = await signedIn(t, `/messages/${first}`, staff);
  await page.getByText("Reuse this answer").click();
  await fill(page, { "Text to reuse": "Lanterns are 10% off." });
  await press(page, "Approve for reuse");
  await see(page, "Reused for other senders");

  const second = await signedIn(t, `/messages/${await send({ action: "billing", subject: "Lantern discount" })}`, staff);
  await see(card(second, "Similar answers"), "Lanterns are 10% off.");
  await press(page, "Stop reusing");
  await see(page, "Reuse this answer");
  await second.reload();
  await see(card(second, "Similar answers"), "None of the answers");
});

test("an action shows its unedited drafts, and the owner sees a download run and fail", async (t) => {
  const handler = { profile: "default", instructions: "Offer a refund" };
  await putAction("returns", { description: "Returns", email: "r@example.com", response_schema: refund, handler });
  const id = await send({ action: "returns", subject: "A return" });
  const draft = async () => (await ok(owner.GET("/v1/inbox/messages/{id}", byID(id)))).drafts.find(({ status }) => status === "waiting");
  await until(draft);
  await ok(owner.POST("/v1/inbox/drafts/{id}/approve", byID((await draft())!.id)));
  const page = await signedIn(t, "/actions");
  await see(page.getByRole("row", { name: /^returns/ }), "1 of 1 (100%)");

  await press(page, "Download English (91 MB)");
  await page.getByRole("progressbar", { name: /0 MB of 91 MB/ }).waitFor();
  await see(card(page, "Routing by meaning").getByRole("alert"), /was not installed.*404/);
});
