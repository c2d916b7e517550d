import { test } from "node:test";
import type { Page } from "playwright-core";
import { newPage, server, signedIn } from "./browser.ts";
import { addSamples, emptyTour, visit } from "./sample.ts";

const { STATE: state, SWITCHBOARD_SCREENSHOTS: folder } = process.env;

async function save(page: Page, name: string) {
  for (const [look, width, colorScheme] of [
    ["wide", 1280, "light"],
    ["dark", 1280, "dark"],
    ["narrow", 390, "light"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => scrollTo(0, 0));
    await page.screenshot({ path: `${folder}/${state}-${look}-${name}.png`, fullPage: name !== "reference" });
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}

test("every page can be pictured", async (t) => {
  const stranger = await newPage(t);
  await stranger.goto(`${server}/console/`);
  await stranger.getByLabel("Or paste a token").waitFor();
  await save(stranger, "sign-in");

  const tour = state === "full" ? await addSamples("") : emptyTour;
  const page = await signedIn(t);
  for (const [name, stop] of Object.entries(tour)) {
    await visit(page, stop);
    await save(page, name);
  }
});
