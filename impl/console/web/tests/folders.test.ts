// The profile here has no workspace, so a job works where it is told to, or else in a scratch folder.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { byID, ok, owner, press, see, seeStatus, signedIn } from "./browser.ts";

const body = { id: "log", steps: [{ id: "append", run: "echo ran >> log.txt" }] };
await ok(owner.PUT("/v1/bridge/admin/templates/{templateId}", { params: { path: { templateId: "log" } }, body }));

test("a run is run again in its own folder", async (t) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "run")));
  t.after(() => rmSync(folder, { recursive: true }));
  const { id } = await ok(owner.POST("/v1/bridge/workflow-runs", { body: { templateId: "log", folder } }));
  const page = await signedIn(t, `/workflows/runs/${id}`);
  await press(page, "Run again");
  await press(page, "Start");
  await page.waitForURL((url) => !url.pathname.endsWith(id));
  await page.reload();
  await seeStatus(page, "succeeded");
  assert.equal(readFileSync(join(folder, "log.txt"), "utf8"), "ran\nran\n");
});

test("a scratch folder is discarded from its job's page", async (t) => {
  const { id } = await ok(owner.POST("/v1/bridge/jobs", { body: { prompt: "Hello" } }));
  const page = await signedIn(t, `/jobs/${id}`);
  await seeStatus(page, "succeeded");
  const { folder } = await ok(owner.GET("/v1/bridge/jobs/{id}", byID(id)));
  assert.ok(existsSync(folder!));
  await press(page, "Discard files");
  await see(page, "Deleted the folder.");
  assert.ok(!existsSync(folder!));
});
