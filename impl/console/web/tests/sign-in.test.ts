import assert from "node:assert/strict";
import { test } from "node:test";
import { clientOf, field, fill, follow, newPage, newToken, ok, owner, ownerToken, press, see, server, signedIn } from "./browser.ts";

test("a link signs in once, and leaves the address bar", async (t) => {
  const link = server + (await ok(owner.POST("/v1/console/links"))).path;
  const [first, second] = [await newPage(t), await newPage(t)];
  await first.goto(link);
  await see(first, "Make your first call");
  assert.equal(first.url(), `${server}/console/overview`);
  await first.goto("about:blank");
  await first.goto(link);
  await see(first, "Make your first call");
  await second.goto(link);
  await see(second, "This link has been used");
});

test("a pasted token signs in by keyboard alone, is not kept, and signing out ends the session", async (t) => {
  const page = await newPage(t);
  await page.goto(`${server}/console/jobs`);
  await field(page, "Or paste a token").fill("ffb_wrong");
  await page.keyboard.press("Enter");
  await see(page, "This token is not known here.");
  await field(page, "Or paste a token").fill(` Bearer ${ownerToken} `);
  await page.keyboard.press("Enter");
  await see(page, "No jobs yet.");

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog", { name: "New agent job" }).waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await page.evaluate(() => document.activeElement?.textContent), "New agent job");

  const kept = await page.evaluate(() => Object.values({ ...localStorage, ...sessionStorage }) as string[]);
  assert.match(kept.join(), /^sbs_\w+$/);
  const otherTab = await page.context().newPage();
  await otherTab.goto(`${server}/console/playground`);
  await fill(otherTab, { Message: "Something private" });
  await press(page, "Sign out");
  for (const tab of [page, otherTab]) await see(tab, "Or paste a token");
  assert.equal(await otherTab.evaluate(() => sessionStorage.length), 0);
  assert.equal((await clientOf(kept[0]!).GET("/v1/me")).response.status, 401);
});

test("staff see the inbox pages only, until their token is revoked", async (t) => {
  const page = await signedIn(t, undefined, await newToken("staff", "inbox:manage"));
  await see(page, "No messages yet.");
  const pages = await page.getByRole("navigation").getByRole("link").allInnerTexts();
  assert.deepEqual(
    pages.map((name) => name.trim()),
    ["Messages", "Drafts", "Deliveries", "Statistics", "Actions", "Settings"],
  );
  await page.goto(`${server}/console/tokens`);
  await see(page, "There is no such page");

  await ok(owner.POST("/v1/bridge/admin/tokens/revoke", { body: { id: "staff" } }));
  await follow(page, "Drafts");
  await see(page, "Or paste a token");
});

test("the owner creates and revokes a token, on a phone", async (t) => {
  const page = await signedIn(t);
  await page.setViewportSize({ width: 360, height: 700 });
  await press(page, "Menu");
  await follow(page, "Tokens");
  await press(page, "New token");
  await fill(page, { Name: "staff" });
  assert.equal(await page.getByRole("checkbox", { checked: true }).count(), 0);
  await page.getByRole("checkbox", { name: /^submit/ }).check();
  await press(page, "Create");
  await see(page.getByRole("alert"), "is or was in use");
  await fill(page, { Name: "editor" });
  await press(page, "Create");
  const editor = clientOf(await page.getByText(/^ffb_/).innerText());
  assert.deepEqual(await ok(editor.GET("/v1/me")), { id: "editor", owner: false, scopes: ["read", "submit"] });
  await press(page, "Close");
  await press(page.getByRole("row", { name: "editor" }), "Revoke");
  await see(page.getByRole("row", { name: "editor" }), "revoked");
  assert.equal((await editor.GET("/v1/me")).response.status, 401);
});
