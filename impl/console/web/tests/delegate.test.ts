// e2e/console/delegate_test.go runs one of these at a time, as steps of its own test.
import { test } from "node:test";
import { card, field, press, see, signedIn } from "./browser.ts";

const { STEP: step, JOB: job, TEXT: text = "" } = process.env;

test("allow a command", { skip: step !== "allow" }, async (t) => {
  const page = await signedIn(t, "/approvals");
  const request = page.getByRole("region").filter({ hasText: text });
  await request.getByRole("button", { name: "Allow once" }).dblclick();
  await see(request, "owner approved this.");
});

test("find one file in a large diff, and merge", { skip: step !== "merge" }, async (t) => {
  const page = await signedIn(t, `/jobs/${job}`);
  await see(page, "2,002 files changed");
  await field(page, "Find a file").fill("picture.bin");
  await card(page, "Changes").getByText("picture.bin").click();
  await see(page, "It is binary");
  await press(page, "Merge");
  await see(card(page, "Details"), "merged");
});
