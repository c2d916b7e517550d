import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import {
  byID,
  card,
  clientOf,
  field,
  fill,
  follow,
  ok,
  owner,
  press,
  type Schema,
  see,
  seeStatus,
  server,
  signedIn,
  until,
} from "./browser.ts";
import { startJob } from "./sample.ts";

test("the playground streams a chat, and its curl command runs", async (t) => {
  const page = await signedIn(t, "/playground");
  await field(page, "Profile").selectOption("codex");
  await fill(page, { Message: "It's $HOME, `here`" });
  await page.keyboard.press("Enter");
  await see(page, "You said: It's $HOME, `here`");
  await see(page, "20 tokens");
  const command = await card(page, "As curl").locator("pre").innerText();
  const pasted = execFileSync("sh", ["-c", command], { encoding: "utf8", stdio: "pipe", env: { PATH: process.env.PATH } });
  assert.match(pasted, /It's \$HOME, `here`[^]*\[DONE\]/);

  await fill(page, { Message: "Summarise everything" });
  await press(page, "Send");
  await page.getByRole("alert").waitFor();
  await press(page, "Edit the question");
  assert.equal(await field(page, "Message").inputValue(), "Summarise everything");

  await fill(page, { Message: "Migrate it" });
  await page.getByRole("button", { name: "Send" }).dblclick({ delay: 100 });
  await see(page, "Reading the schema");
  await page.getByRole("link", { name: "job", exact: true }).last().click();
  await seeStatus(page, "running");
  await page.goBack();
  await fill(page, { Message: "And then" });
  await press(page, "Stop");
  await see(page, "Stopped.");
  await page.reload();
  await see(page, "Reading the schema");
  assert.equal(await field(page, "Message").inputValue(), "And then");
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
  await see(card(page, "Conversation"), "Reading the schema");
  await press(page, "Pause");
  await seeStatus(page, "paused");
  await see(page, "A paused job takes no follow-up.");
  await ok(owner.POST("/v1/bridge/admin/pause"));
  await press(page, "Resume");
  await seeStatus(page, "queued");
  await see(page, /scheduler|queue is paused/);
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

test("an agent's page has what each CLI changed and ran, and it takes a follow-up", async (t) => {
  const page = await signedIn(t, "/jobs");
  await press(page, "New agent job");
  await fill(page, { Task: "Fix the weeks" });
  await press(page, "Start");
  await seeStatus(page, "succeeded");
  await see(card(page, "Changes").locator("ins"), "return (day + 6) / 7");
  await see(card(page, "Timeline"), /^cat \w+\.go$/);

  await page.goto(`${server}/console/jobs/${await startJob("Fix the weeks", "agent", "codex")}`);
  await see(page, "1 file changed");
  assert.equal(await page.locator("ins").first().textContent(), "+// Fix the weeks");
  await fill(page, { "Follow up": "Thank you" });
  await press(page, "Send");
  await see(card(page, "Conversation"), "You said: Thank you");
});

test("a request is denied with a reason on its job's page, and a question is answered from the list", async (t) => {
  const page = await signedIn(t, "/jobs");
  await press(page, "New agent job");
  await fill(page, { Task: "Publish the notes" });
  await press(page, "Start");
  await see(page.locator("pre.request"), "git push origin 'Publish the notes'");
  await see(page.getByRole("link", { name: "Approvals" }), "1");
  await fill(page, { "Reason to deny it": "Not before Monday" });
  await press(page, "Deny");
  await see(page, "owner denied this.");
  await see(card(page, "Conversation"), /I was told:.*Not before Monday/);

  const { id } = await ok(owner.POST("/v1/bridge/jobs", { body: { prompt: "Choose a database", approvals: "ask" } }));
  await follow(page, "Approvals");
  await press(page, "PostgreSQL");
  await press(page, "Answer");
  await see(page, "owner approved this.");
  await follow(page, "Choose a database");
  await see(card(page, "Conversation"), /I was told:.*PostgreSQL/);
  assert.equal((await ok(owner.GET("/v1/bridge/jobs/{id}", byID(id)))).status, "succeeded");
});

test("a task takes pictures and files, and a running agent can be told something now", async (t) => {
  const page = await signedIn(t, "/jobs");
  await press(page, "New agent job");
  await fill(page, { Task: "Migrate the users" });
  const pixel = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==", "base64");
  await field(page, "Pictures and files").setInputFiles([
    { name: "sketch.png", mimeType: "image/png", buffer: pixel },
    { name: "schema.sql", mimeType: "text/plain", buffer: Buffer.from("select 1") },
  ]);
  await press(page, "Start");
  await see(card(page, "Details"), "picture 01, schema.sql");
  await seeStatus(page, "succeeded");

  await page.goto(`${server}/console/jobs/${await startJob("Migrate the users", "agent")}`);
  await see(card(page, "Conversation"), "Reading the schema");
  await fill(page, { "Follow up": "Leave the admins alone" });
  await page.getByLabel("Say it now").check();
  await press(page, "Send");
  await see(card(page, "Conversation"), /You said:[^]*Leave the admins alone/);
});

test("a template is written, run, and watched as a graph", async (t) => {
  const page = await signedIn(t, "/workflows");
  await follow(page, "New template");
  await fill(page, { Name: "fix" });
  for (const step of ["Step 1", "Step 2"]) await field(card(page, step), "Profile").selectOption("codex");
  await fill(card(page, "Step 1"), { "Step name": "draft" });
  assert.match(await field(card(page, "Step 2"), "Prompt").inputValue(), /\{\{steps\.draft\}\}/);
  await press(page, "Add a step");
  await fill(card(page, "Step 3"), { Prompt: "Review {{steps.review}}" });
  await press(card(page, "Step 2"), "Remove");
  await page.reload();
  assert.ok(await field(page, "After draft").isChecked(), "it inherits what the removed step needed");
  await press(page, "Save");
  await see(page.getByRole("alert"), "review");
  await fill(card(page, "Step 2"), { "Step name": "review" });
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

test("a starter is changed into other kinds of step, put on a schedule, and approved on its run's page", async (t) => {
  const page = await signedIn(t, "/workflows/new");
  await follow(page, "nightly-report");
  await see(card(page, "Step 3"), "Prompt");
  await fill(page, { Name: "report" });
  await fill(card(page, "Step 1"), { Command: "echo {{steps.tests}}" });
  await field(card(page, "Step 2"), "Kind").selectOption("approval");
  await fill(card(page, "Step 2"), { Question: "Report on {{steps.commits}}?" });
  await fill(card(page, "Step 3"), { Check: 'test -n "$STEP_COMMITS"' });
  await press(page, "Save");
  await see(page.getByRole("alert"), "Step commits has {{steps.tests}} in a command");
  await fill(card(page, "Step 1"), { Command: "echo two commits", "Step name": "log" });
  assert.equal(await field(card(page, "Step 3"), "Check").inputValue(), 'test -n "$STEP_LOG"');
  await press(page, "Save");
  await see(card(page, "report"), "log · tests · report");

  await follow(page, "Schedules");
  await follow(page, "New schedule");
  await fill(page, { Name: "yearly", When: "0 3 30 2 *" });
  await field(page, "Template").selectOption("report");
  await press(page, "Save");
  await see(page.getByRole("alert"), "never comes");
  await fill(page, { When: "0 3 1 7 *" });
  await press(page, "Save");
  await press(card(page, "yearly"), "Pause");
  await see(card(page, "yearly"), "paused");
  await press(page, "Run now");
  await see(page.locator("pre.request"), "Report on two commits?");
  await press(page, "Approve");
  await seeStatus(page, "succeeded");
  await see(page, "by the schedule yearly");

  await page.goto(`${server}/console/schedules/edit/yearly`);
  await press(page, "Delete");
  await see(page, "No schedules yet.");
});

test("a run whose step failed can be retried, but not once it is canceled", async (t) => {
  const steps = [
    { id: "sum", profile: "codex", prompt: "Summarise it" },
    { id: "next", prompt: "Go on" },
  ];
  await ok(owner.PUT("/v1/bridge/admin/templates/{templateId}", { params: { path: { templateId: "sum" } }, body: { id: "sum", steps } }));
  const run = await ok(owner.POST("/v1/bridge/workflow-runs", { body: { templateId: "sum" } }));
  const page = await signedIn(t, `/workflows/runs/${run.id}`);
  await seeStatus(page, "failed");
  await see(card(page, "next"), "No step starts until the run is retried.");
  await ok(owner.POST("/v1/bridge/admin/pause"));
  await press(page, "Retry");
  await see(card(page, "sum"), "queued");
  await press(page, "Cancel");
  await ok(owner.POST("/v1/bridge/admin/resume"));
  await follow(page, "Open its job");
  await seeStatus(page, "canceled");
  await page.waitForResponse("**/v1/bridge/jobs/*");
  assert.deepEqual(await page.locator("#page").getByRole("button").allInnerTexts(), []);
});

test("a job that a quota holds says until when, is counted, and the owner can lift the hold", async (t) => {
  const id = await startJob("Exhaust the quota", "inference", "codex");
  const page = await signedIn(t, `/jobs/${id}`);
  await page.clock.install();
  await page.reload();
  await see(page, /Next try: in 1 h 5[78] min/);
  await page.clock.fastForward("30:00");
  await see(page, /Next try: in 1 h 2[78] min/);
  await follow(page, "Overview");
  await see(card(page, "Queue"), "1 held or paused");
  await ok(owner.POST("/v1/bridge/jobs/{id}/cancel", byID(id)));
  await press(page, "Lift the hold");
  await see(card(page, "bridge/codex"), "ready");
});

test("a job that a quota holds is moved to another profile, which answers it", async (t) => {
  const exhausting = await startJob("Exhaust the quota again", "inference", "codex");
  await until(async () => (await ok(owner.GET("/v1/bridge/jobs/{id}", byID(exhausting)))).hold === "quota");
  const id = await startJob("Name a river", "inference", "codex");
  const page = await signedIn(t, `/jobs/${id}`);
  await press(page, "Move");
  assert.deepEqual(await field(page, "Profile").locator("option").allInnerTexts(), ["default"]);
  await press(page, "Move the job");
  await seeStatus(page, "succeeded");
  await see(page, "You said: Name a river");
  assert.equal((await ok(owner.GET("/v1/bridge/jobs/{id}", byID(id)))).profile, "default");
  await ok(owner.POST("/v1/bridge/jobs/{id}/cancel", byID(exhausting)));
  await ok(owner.POST("/v1/bridge/admin/resume", { body: { openGates: true } }));
});

test("a token is given a budget, spends it, shows in the usage, and has the budget lifted", async (t) => {
  const page = await signedIn(t, "/tokens");
  await press(page, "New token");
  await fill(page, { Name: "nightly" });
  await page.getByRole("checkbox", { name: /^submit/ }).check();
  await fill(page, { "Most calls": "1" });
  await field(page, "In each").selectOption("month");
  await press(page, "Create");
  const token = await page.getByText(/^ffb_/).innerText();
  await press(page, "Close");
  const body: Schema["ChatRequest"] = { model: "default", messages: [{ role: "user", content: "Hello" }] };
  const call = async () => (await clientOf(token).POST("/v1/chat/completions", { body })).response.status;
  assert.deepEqual([await call(), await call()], [200, 429]);

  const own = await signedIn(t, "/usage", token);
  await see(card(own, "Your budget"), "1 of 1 calls a month");
  await follow(page, "Usage");
  await field(page, "Caller").selectOption("nightly");
  await until(async () => (await card(page, "Calls").locator(".figure").innerText()) === "1");
  assert.equal(await card(page, "Tokens").locator(".figure").innerText(), "20");

  await follow(page, "Tokens");
  const row = page.getByRole("row", { name: "nightly" });
  await see(row, "1 of 1 calls a month");
  await press(row, "Budget");
  assert.equal(await field(page, "In each").inputValue(), "month");
  await fill(page, { "Most calls": "" });
  await press(page, "Save");
  await see(page, "Saved the budget.");
  assert.equal(await call(), 200);
});

test("the API reference can be searched, shows scopes, and calls as whoever is signed in", async (t) => {
  const page = await signedIn(t, "/reference");
  await fill(page, { Search: "listTokens" });
  await page.getByText("(needs owner)").click();
  await press(page, "Try it out");
  await press(page, "Execute");
  await see(page.locator(".live-responses-table"), /"revoked"/);
  assert.doesNotMatch(await page.locator("#page").innerText(), /sbs_/);
});

test("the overview charts the calls, shows the quota, and pauses the queue", async (t) => {
  const page = await signedIn(t);
  const { jobs } = await ok(owner.GET("/v1/bridge/jobs"));
  assert.equal(await card(page, "Calls").locator(".figure").innerText(), String(jobs.length));
  await see(card(page, "bridge/default"), "37% used");
  await press(page, "Pause");
  await see(card(page, "Queue"), "paused");
});

test("a long list is paged and searched, and Back returns to the same page", async (t) => {
  await ok(owner.POST("/v1/bridge/admin/pause"));
  for (let i = 1; i <= 52; i++) await startJob(`Number ${i}.`, "inference");
  const page = await signedIn(t, "/jobs");
  await field(page, "Status").selectOption("queued");
  await see(page, "Number 52.");
  await press(page, "Older");
  await see(page, "Number 1.");
  assert.deepEqual((await page.getByRole("table").innerText()).match(/Number \d+/g), ["Number 2", "Number 1"]);
  await follow(page, "Number 2.");
  await seeStatus(page, "queued");
  await page.goBack();
  await see(page, "Number 1.");
  assert.equal(await field(page, "Status").inputValue(), "queued");
  await press(page, "Newer");
  await see(page, "Number 52.");
  assert.ok(await page.evaluate(() => scrollY < 10));
  await fill(page, { Search: "numbers 17" });
  await until(async () => (await page.getByRole("table").getByRole("link").count()) === 1);
  await see(page, "Number 17.");
  await page.goBack();
  await see(page, "Number 52.");
});
