// What every test file shares. e2e/console starts the server and runs each file.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import { chromium, type Locator, type Page } from "playwright-core";
import type { components, paths } from "../src/contract.gen.ts";

export type Schema = components["schemas"];

export const [server, ownerToken] = [process.env.SWITCHBOARD_URL!, process.env.SWITCHBOARD_TOKEN!];

/** Long, so that a busy machine fails nothing. */
const patience = Number(process.env.PATIENCE_MS) || 90_000;

export const clientOf = (token: string) => createClient<paths>({ baseUrl: server, headers: { Authorization: `Bearer ${token}` } });
export const owner = clientOf(ownerToken);
export const byID = (id: string) => ({ params: { path: { id } } });

export async function ok<Data>(call: Promise<{ data?: Data; error?: unknown }>) {
  const { data, error } = await call;
  assert.equal(error, undefined);
  return data as Data;
}

export async function newToken(id: string, ...scopes: Schema["Scope"][]) {
  return (await ok(owner.POST("/v1/bridge/admin/tokens", { body: { id, scopes } }))).token;
}

export async function until(reached: () => Promise<unknown> | unknown) {
  for (const deadline = Date.now() + patience; !(await reached()); await sleep(100))
    assert.ok(Date.now() < deadline, `never true: ${reached}`);
}

/** An endpoint for callbacks, which refuses them until its status is changed. A 410 refuses them for good. */
export async function startEndpoint(status = 410) {
  const endpoint = { url: "", status, accepted: 0 };
  const listener = createServer((_, response) => {
    if (endpoint.status === 200) endpoint.accepted++;
    response.writeHead(endpoint.status, { Connection: "close" }).end();
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  endpoint.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/answers`;
  return endpoint;
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
after(() => browser.close());

/** A page that fails the test on any script error, breach of the content security policy, request elsewhere, or token in a URL. */
export async function newPage(t: TestContext) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, locale: "en-GB" });
  const page = await context.newPage();
  page.setDefaultTimeout(patience);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => (!request.url().startsWith(server) || /ffb_|sbs_/.test(request.url())) && faults.push(request.url()));
  page.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.accept() : faults.push(`a dialog: ${dialog.message()}`)));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

export async function signedIn(t: TestContext, path?: string, token = ownerToken) {
  const page = await newPage(t);
  await page.goto(server + (await ok(clientOf(token).POST("/v1/console/links"))).path);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  if (path) await page.goto(`${server}/console${path}`);
  return page;
}

type Place = Page | Locator;

export const press = (place: Place, name: string) => place.getByRole("button", { name, exact: true }).click();
export const follow = (place: Place, name: string) => place.getByRole("link", { name }).first().click();
export const field = (place: Place, label: string) => place.getByLabel(label, { exact: true });
export const see = (place: Place, text: string | RegExp) => place.getByText(text).first().waitFor();
export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const seeStatus = (page: Page, status: string) => page.getByRole("status").getByText(status, { exact: true }).waitFor();

export async function fill(place: Place, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(place, label).fill(value);
}
