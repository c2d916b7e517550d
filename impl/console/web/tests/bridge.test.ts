import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { card, field, fill, follow, ok, owner, press, see, seeStatus, server, signedIn } from "./browser.ts";
import { startJob } from "./sample.ts";

test("the playground streams a chat, and its curl command runs", async (t) => {
  const page = await signedIn(t, "/playground");
  await field(page, "Profile").selectOption("codex");
  await fill(page, { Message: "It's $HOME, `here`" });
  await page.keyboard.press("Enter");
  await see(page, "You said: It's $HOME, `here`");
  await see(page, "20 tokens");
  const pasted = execFileSync("sh", ["-c", await card(page, "As curl").locator("pre").innerText()], { encoding: "utf8", stdio: "pipe" });
  assert.match(pasted, /It's \$HOME, `here`[^]*\[DONE\]/);

  await fill(page, { Message: "Summarise everything" });
  await press(page, "Send");
  await page.getByRole("alert").waitFor();
  assert.equal(await field(page, "Message").inputValue(), "Summarise everything", "a failure loses nothing");

  await fill(page, { Message: "Migrate it" });
  await press(page, "Send");
  await see(page, "Reading the schema");
  await press(page, "Stop");
  await page.getByRole("link", { name: "job", exact: true }).last().click();
  await seeStatus(page, "canceled");
});

test("a job appears in the list by itself, and can be paused, resumed and canceled", async (t) => {
  const page = await signedIn(t, "/jobs?status=running");
  await see(page, "No job matches.");
  await startJob("Migrate the orders table", "agent", "codex");
  await follow(page, "Migrate the orders table");
  await seeStatus(page, "running");
  await see(card(page, "Timeline"), "session");
  await press(page, "Pause");
  await seeStatus(page, "paused");
  await ok(owner.POST("/v1/bridge/admin/pause"));
  await press(page, "Resume");
  await seeStatus(page, "queued");
  await press(page, "Cancel");
  await seeStatus(page, "canceled");
  await ok(owner.POST("/v1/bridge/admin/resume"));
  await press(page, "Retry");
  await see(card(page, "Attempts"), /2\.\s+running/);
  await press(page, "Cancel");
  await see(card(page, "Attempts"), /2\.\s+canceled/);
  const address = page.url();
  await press(page, "Delete");
  await page.waitForURL("**/jobs");
  await page.goto(address);
  await see(page.getByRole("alert"), "no such job");
});

test("an agent's timeline has each CLI's diffs, and it takes a follow-up", async (t) => {
  const page = await signedIn(t, "/jobs");
  await press(page, "New agent job");
  await fill(page, { Task: "Fix the weeks" });
  await press(page, "Start");
  await seeStatus(page, "succeeded");
  await card(page, "Timeline").getByText("Edit", { exact: true }).click();
  assert.equal(await page.locator("del").textContent(), "-\treturn day / 7");
  assert.equal(await page.locator("ins").textContent(), "+\treturn (day + 6) / 7");

  await page.goto(`${server}/console/jobs/${await startJob("Fix the weeks", "agent", "codex")}`);
  await page.getByText("apply_patch").click();
  assert.equal(await page.locator("ins").first().textContent(), "+// Fix the weeks");
  await fill(page, { "Follow up": "Thank you" });
  await press(page, "Send");
  await see(card(page, "Conversation"), "You said: Thank you");
});

test("a template is written, run, and watched as a graph", async (t) => {
  const page = await signedIn(t, "/workflows");
  await follow(page, "New template");
  await fill(page, { Name: "fix" });
  for (const step of ["Step 1", "Step 2"]) await field(card(page, step), "Profile").selectOption("codex");
  await fill(card(page, "Step 1"), { "Step name": "draft" });
  await press(page, "Save");
  await see(page.getByRole("alert"), "write");
  await fill(card(page, "Step 2"), { Prompt: "Review {{steps.draft}}" });
  await press(page, "Save");

  await press(card(page, "fix"), "Run");
  await fill(page, { task: "the parser" });
  await press(page, "Start");
  await seeStatus(page, "succeeded");
  await see(card(page, "review"), "You said: Review You said: the parser");
  const steps = await page.getByRole("group", { name: "Graph of steps" }).getByRole("listitem").allTextContents();
  assert.deepEqual(steps, ["draftcodexsucceeded", "reviewafter draftcodexsucceeded"]);
  await press(page, "Delete");
  await see(page, "Nothing has run yet.");
});

test("the overview charts the calls, shows the quota, and pauses the queue", async (t) => {
  const page = await signedIn(t);
  const { jobs } = await ok(owner.GET("/v1/bridge/jobs"));
  assert.equal(await card(page, "Calls").locator(".figure").innerText(), String(jobs.length));
  await see(card(page, "bridge/default"), "37% used");
  await press(page, "Pause");
  await see(card(page, "Queue"), "paused");
});

test("a long list is paged", async (t) => {
  await ok(owner.POST("/v1/bridge/admin/pause"));
  for (let i = 1; i <= 52; i++) await startJob(`Number ${i}.`, "inference");
  const page = await signedIn(t, "/jobs");
  await field(page, "Status").selectOption("queued");
  await see(page, "Number 52.");
  await press(page, "Older");
  await see(page, "Number 1.");
  assert.deepEqual(await page.getByRole("table").getByRole("link").allInnerTexts(), ["Number 2.", "Number 1."]);
});
