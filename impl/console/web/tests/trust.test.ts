// What goes wrong on an ordinary bad day: a double click, a colleague, a lost connection, a server that has stopped.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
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
  see,
  seeStatus,
  server,
  signedIn,
  until,
} from "./browser.ts";
import { putAction, startJob } from "./sample.ts";

const [sender, staff] = [clientOf(await newToken("shop", "inbox:send")), await newToken("staff", "inbox:manage")];
await putAction("refunds", {
  description: "Refunds",
  email: "r@example.com",
  handler: { profile: "codex", instructions: "Offer a refund" },
});

const send = async (subject: string, action?: string) =>
  (await ok(sender.POST("/.agent/inbox", { body: { from: { agent: "shop" }, subject, action } }))).id;
const detail = (id: string) => ok(owner.GET("/v1/inbox/messages/{id}", byID(id)));
const getAction = (name: string) => ok(owner.GET("/v1/inbox/actions/{name}", { params: { path: { name } } }));

async function drafted(subject: string) {
  const id = await send(subject, "refunds");
  await until(async () => (await detail(id)).drafts[0]?.status === "waiting");
  return id;
}

/** Two separate clicks on one spot, as a hand makes them. */
async function clickTwice(page: Page, button: Locator) {
  await button.hover();
  for (const pause of [0, 200]) {
    await sleep(pause);
    await page.mouse.down();
    await page.mouse.up();
  }
}

/** Lets the next such request reach the server, and loses its answer. */
const loseAnswer = (page: Page, url: string, method = "POST") =>
  page.route(url, async (route) => {
    if (route.request().method() !== method) return route.continue();
    await route.fetch();
    await route.abort();
    await page.unroute(url);
  });

test("drafts stay where they are, so a double click or a newcomer sends no other", async (t) => {
  const [older, newer] = [await drafted("Older"), await drafted("Newer")];
  const page = await signedIn(t, "/drafts", staff);
  const approve = (title: string) => card(page, title).getByRole("button", { name: "Approve and send" });
  const place = await approve("Older").boundingBox();
  const newest = await drafted("Newest");
  await see(page, "Show 1 new");
  await clickTwice(page, approve("Newer"));
  await see(page, "Sent the response to “Newer”.");
  await see(card(page, "Newer"), "Approved and sent by staff");
  assert.deepEqual(await approve("Older").boundingBox(), place);
  const answers = await Promise.all([older, newer, newest].map(async (id) => (await detail(id)).responses.length));
  assert.deepEqual(answers, [0, 1, 0]);
  await press(page, "Show 1 new");
  await approve("Newest").waitFor();
});

test("a double click on a button that turns into its opposite acts once", async (t) => {
  const page = await signedIn(t);
  await clickTwice(page, page.getByRole("button", { name: "Pause" }));
  await see(page, "Paused the queue.");
  assert.equal((await ok(owner.GET("/v1/bridge/status"))).scheduler.paused, true);
  await ok(owner.POST("/v1/bridge/admin/resume"));
});

test("a table does not move under the pointer", async (t) => {
  const page = await signedIn(t, "/messages", staff);
  const top = page.getByRole("table").getByRole("link").first();
  await top.hover();
  const before = await top.innerText();
  await send("Latecomer");
  await see(page, "Show 1 new");
  assert.equal(await top.innerText(), before);
  await page.mouse.move(0, 0);
  await see(top, "Latecomer");
});

test("an edit of a draft that a colleague decides is kept, and said to be unsent", async (t) => {
  const id = await drafted("Contested");
  const page = await signedIn(t, "/drafts", staff);
  await fill(card(page, "Contested"), { "Draft response": "My careful words" });
  await ok(owner.POST("/v1/inbox/drafts/{id}/reject", byID((await detail(id)).drafts[0]!.id)));
  await see(page, "Your edit was not sent");
  await press(page, "Use it in a response");
  assert.equal(await field(page, "Response").inputValue(), "My careful words");
});

test("a response outlives another page, a refresh and a lost answer, and is sent once", async (t) => {
  const id = await send("Once only");
  const page = await signedIn(t, `/messages/${id}`, staff);
  await fill(page, { Response: "Half written" });
  await follow(page, "Deliveries");
  await page.goBack();
  await loseAnswer(page, "**/respond");
  await press(page, "Send response");
  await see(page, "may or may not have arrived");
  await page.reload();
  await press(page, "Send response");
  await see(page, "Sent the response");
  assert.deepEqual(
    (await detail(id)).responses.map(({ body }) => body),
    ["Half written"],
  );
  assert.equal(await field(page, "Response").inputValue(), "");
});

test("a job whose answer was lost is started once", async (t) => {
  const page = await signedIn(t, "/jobs");
  await press(page, "New agent job");
  await fill(page, { Task: "Only one of these" });
  await field(page.getByRole("dialog"), "Profile").selectOption("codex");
  await loseAnswer(page, "**/v1/bridge/jobs");
  await press(page, "Start");
  await see(page, "may or may not have arrived");
  await press(page, "Start");
  await seeStatus(page, "succeeded");
  assert.equal((await ok(owner.GET("/v1/bridge/jobs", { params: { query: { q: "only one of these" } } }))).jobs.length, 1);
});

test("two editors of an action see both versions, even after a refresh, and can combine them", async (t) => {
  await putAction("billing", { description: "Billing", email: "b@example.com" });
  const [first, second] = [await signedIn(t, "/actions/edit/billing"), await signedIn(t, "/actions/edit/billing", staff)];
  await fill(second, { Description: "Invoices" });
  await fill(first, { "Mail it to": "accounts@example.com" });
  await press(first, "Save");
  await see(first, "Saved.");
  await second.reload();
  await press(second, "Save");
  const conflict = card(second, "Someone else has saved a change");
  for (const text of ["accounts@example.com", "b@example.com", "Invoices", "Billing"]) await see(conflict, text);
  assert.equal((await getAction("billing")).description, "Billing");
  await press(second, "Combine them");
  await press(second, "Save");
  await see(second, "Saved.");
  const { description, email } = await getAction("billing");
  assert.deepEqual([description, email], ["Invoices", "accounts@example.com"]);
});

test("a new action does not replace one of its name that was made meanwhile", async (t) => {
  const page = await signedIn(t, "/actions/new", staff);
  await fill(page, { Name: "sales", "Mail it to": "s@example.com", Description: "Mine" });
  await putAction("sales", { description: "Theirs", email: "s@example.com" });
  await press(page, "Save");
  await see(page.getByRole("alert"), "Another action has this name.");
  assert.equal((await getAction("sales")).description, "Theirs");
});

test("settings are saved twice running, and a save whose answer was lost is no conflict", async (t) => {
  const page = await signedIn(t, "/settings");
  await fill(page, { Name: "First" });
  await press(page, "Save");
  await see(page, "Saved.");
  await press(page, "Dismiss");
  await fill(page, { Name: "Second" });
  await loseAnswer(page, "**/v1/inbox/settings", "PUT");
  await press(page, "Save");
  await see(page, "may or may not have arrived");
  await press(page, "Save");
  await see(page, "Saved.");
  assert.equal(await field(page, "Name").inputValue(), "Second");
});

test("a page says when the server has stopped answering, and recovers by itself", async (t) => {
  const id = await startJob("Migrate the users table", "agent", "codex");
  const page = await signedIn(t, `/jobs/${id}`);
  await seeStatus(page, "running");
  const pid = Number(process.env.SERVER_PID);
  process.kill(pid, "SIGSTOP");
  try {
    await see(page.getByRole("alert"), "The server does not answer.");
    await seeStatus(page, "last seen running");
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await page.getByRole("alert").waitFor({ state: "detached" });

  await page.route(`${server}/{v1/**,healthz}`, (route) => route.abort("connectionrefused"));
  await press(page, "Pause");
  await see(page, "“Pause” may not have been done");
  await page.reload();
  await see(page.getByRole("alert"), "The server does not answer.");
  await page.unrouteAll();
  await press(page, "Cancel");
  await seeStatus(page, "canceled");

  await follow(page, "Overview");
  await ok(owner.DELETE("/v1/bridge/jobs/{id}", byID(id)));
  await page.goBack();
  await see(page.getByRole("alert"), "no such job");
  assert.equal(await page.getByText("Migrate the users table").count(), 0);
});
