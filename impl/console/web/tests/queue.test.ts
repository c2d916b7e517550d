// Two colleagues work one queue, each in a browser of their own.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { byID, card, clientOf, field, fill, follow, newToken, ok, owner, press, type Schema, see, seeStatus, signedIn } from "./browser.ts";
import { putAction } from "./sample.ts";

const sender = clientOf(await newToken("shop", "inbox:send"));
const tokens = { early: await newToken("early", "inbox:manage"), late: await newToken("late", "inbox:manage") };
await putAction("billing", { description: "Invoices", email: "billing@example.com" });
await putAction("outage", { description: "Faults", email: "ops@example.com", answer_within: "1s" });

const send = async (message: Partial<Schema["InboxSendRequest"]>, client = sender) =>
  (await ok(client.POST("/.agent/inbox", { body: { from: { agent: "shop" }, action: "billing", ...message } }))).id;
const poll = (id: string) => ok(sender.GET("/.agent/inbox/{id}", byID(id)));
const both = (t: TestContext, path: string) => Promise.all([signedIn(t, path, tokens.early), signedIn(t, path, tokens.late)]);

async function listed(page: Page, view: string) {
  const loaded = page.waitForResponse(/v1\/inbox\/messages\?/);
  await page.getByRole("button", { name: new RegExp(`^${view}`) }).click();
  await loaded;
  await page.locator(".loading").waitFor({ state: "detached" });
  return (await page.getByRole("table").getByRole("link").allInnerTexts()).map((title) => title.trim());
}

test("they divide the queue between them, oldest first", async (t) => {
  await send({ subject: "Site down", action: "outage" });
  for (const subject of ["First invoice", "Second invoice", "Thanks"]) await send({ subject });
  const [early, late] = await both(t, "/messages?view=open");
  for (const title of ["First invoice", "Site down"]) await field(early, `Choose ${title}`).check();
  await press(early, "Take them");
  await see(early, "Took 2 messages.");

  await field(late, "Choose First invoice").check();
  await press(late, "Take them");
  await see(late.getByRole("alert"), "early has this message already.");
  await field(late, "Choose First invoice").uncheck();
  await field(late, "Choose Thanks").check();
  await press(late, "Close them");
  await see(late, "Closed 1 message.");
  await field(late, "Choose Second invoice").check();
  await field(late, "Assign to").selectOption("late");
  await press(late, "Assign");
  await see(late, "Gave 1 message to late.");

  assert.deepEqual(await listed(early, "Mine"), ["Site down", "First invoice"]);
  assert.deepEqual(await listed(late, "Mine"), ["Second invoice"]);
  assert.deepEqual(await listed(late, "Overdue"), ["Site down"]);
  assert.deepEqual(await listed(late, "Unassigned"), []);
});

test("the second to answer is warned before it goes, and keeps the text", async (t) => {
  const id = await send({ subject: "Refund?" });
  const [early, late] = await both(t, `/messages/${id}`);
  await fill(late, { Response: "No refund." });
  await press(early, "Take it");
  await see(late, "early has this message");
  await fill(early, { Response: "Refunded." });
  await press(early, "Send response");
  await seeStatus(early, "answered");

  const questions: string[] = [];
  late.removeAllListeners("dialog");
  late.on("dialog", (dialog) => (questions.push(dialog.message()) === 1 ? dialog.dismiss() : dialog.accept()));
  await press(late, "Send response");
  await see(late.getByRole("alert"), "Yours was not sent.");
  assert.match(questions[0]!, /^early answered this .*“Refunded.”/);
  assert.equal((await poll(id)).responses.length, 1);
  assert.equal(await field(late, "Response").inputValue(), "No refund.");

  await late.locator('form button.primary[aria-disabled="true"]').waitFor({ state: "detached" });
  await press(late, "Send response");
  await see(late, "Sent the response");
  assert.equal((await poll(id)).response?.body, "No refund.");
  await follow(late, "Statistics");
  for (const name of ["early", "late"]) await late.getByRole("cell", { name, exact: true }).waitFor();
});

test("accepting a refused mail shows a colleague's answer first", async (t) => {
  const id = await send({ subject: "Discount?" });
  const { reply_to } = await ok(owner.GET("/v1/inbox/messages/{id}/mail", byID(id)));
  const mail = `From: home@example.org\r\nTo: ${reply_to}\r\nSubject: Re\r\n\r\nNo discount.\r\n`;
  await ok(owner.POST("/v1/inbox/mail", { body: mail, bodySerializer: (raw) => raw, headers: { "Content-Type": "message/rfc822" } }));
  const page = await signedIn(t, `/messages/${id}`, tokens.late);
  await ok(clientOf(tokens.early).POST("/.agent/inbox/{id}/respond", { ...byID(id), body: { body: "Ten percent." } }));
  page.removeAllListeners("dialog");
  page.on("dialog", (dialog) => (dialog.message().includes("Ten percent.") ? dialog.dismiss() : dialog.accept()));
  await press(page, "Accept it");
  await see(page, "Yours was not sent.");
  assert.equal((await poll(id)).responses.length, 1);
});

test("one hands a conversation to the other, with its files and a note that the sender never sees", async (t) => {
  const markup = Buffer.from("<script>alert(1)</script>\xff", "latin1");
  const first = await send({
    subject: "Charged twice",
    attachments: [{ name: "proof.html", content_type: "text/html", data: markup.toString("base64") }],
  });
  const [early, late] = await both(t, `/messages/${first}`);
  const form = Buffer.from([0x25, 0x50, 0x44, 0x46, 0, 0xff, 0x0d, 0x0a]);
  await fill(early, { Response: "Which card?" });
  await field(early, "Attachments").setInputFiles({ name: "form.pdf", mimeType: "application/pdf", buffer: form });
  await press(early, "Send response");
  await seeStatus(early, "answered");
  assert.equal(await field(early, "Attachments").inputValue(), "");
  const path = { id: first, attachment: (await poll(first)).response!.attachments![0]!.id };
  const got = await ok(sender.GET("/.agent/inbox/{id}/attachments/{attachment}", { params: { path }, parseAs: "arrayBuffer" }));
  assert.deepEqual(Buffer.from(got), form);

  await early.getByText("Add a private note").click();
  await fill(early, { Note: "Check the bank first." });
  await press(early, "Add the note");
  await see(early, "Added the note.");
  await field(early, "Assign to").selectOption("late");
  await press(early, "Assign");
  await see(early, "Gave the message to late.");
  await send({ action: undefined, reply_to: first, body: "The Visa card." });

  await follow(late, "Messages");
  await listed(late, "Mine");
  await follow(late, "Charged twice");
  const conversation = card(late, "Conversation");
  await see(conversation, "The Visa card.");
  assert.match(await conversation.innerText(), /proof.html[^]*Which card\?[^]*form.pdf[^]*Check the bank first.[^]*The Visa card./);
  const downloading = late.waitForEvent("download");
  await conversation.getByRole("button", { name: "proof.html" }).click();
  const download = await downloading;
  assert.deepEqual([download.suggestedFilename(), await readFile(await download.path())], ["proof.html", markup]);
  assert.doesNotMatch(JSON.stringify(await poll(first)), /Check the bank/);
});

test("one blocks a spammer, and the other lifts the block", async (t) => {
  await ok(owner.PUT("/v1/inbox/settings", { body: { registration: { enabled: true } } }));
  const register = () => owner.POST("/.agent/register", { body: { agent: "pills" } });
  const id = await send({ subject: "Buy now" }, clientOf((await ok(register())).token));
  const [early, late] = await both(t, `/messages/${id}`);
  await press(early, "Block the sender");
  await seeStatus(late, "closed");
  assert.equal((await register()).response.status, 403);
  await press(late, "Unblock the sender");
  await see(late, "Unblocked");
  assert.equal((await register()).response.status, 201);
});

test("staff give an action a deadline and a webhook, and add an incoming hook", async (t) => {
  const page = await signedIn(t, "/actions/edit/billing", tokens.early);
  await fill(page, { "Time to answer": "soon", "Escalate to": "lead@example.com", "Post it to": "http://127.0.0.1:1/messages" });
  await press(page, "Save");
  await see(page.getByRole("alert"), /^Time to answer: /);
  await fill(page, { "Time to answer": "2 days" });
  await press(page, "Save");
  await follow(page, "billing");
  await page.getByText("The webhook's secret").click();
  await see(page, "whsec_");

  await follow(page, "Settings");
  await page.getByText("Add or replace a hook").click();
  await fill(page, { "Hook's name": "github" });
  await press(page, "Save the hook");
  await see(card(page, "Incoming webhooks"), "whsec_");
  assert.equal((await ok(owner.GET("/v1/inbox/hooks"))).hooks[0]?.signature, "github");
});
