// The default profile here runs only agents, and the one named local answers only model calls.
import assert from "node:assert/strict";
import { test } from "node:test";
import { field, fill, press, see, signedIn } from "./browser.ts";

test("the first call and the playground use a profile that can answer", async (t) => {
  const page = await signedIn(t, "/");
  await see(page, "bridge/local");
  await page.getByRole("link", { name: "playground", exact: true }).click();
  await fill(page, { Message: "Hello" });
  assert.deepEqual(await field(page, "Profile").locator("option").allInnerTexts(), ["local"]);
  await press(page, "Send");
  await see(page, "Hello there.");
});
