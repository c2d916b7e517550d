import axe from "axe-core";
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { newPage, see, server, signedIn } from "./browser.ts";
import { addSamples, emptyTour, visit } from "./sample.ts";

const markup = ` </textarea><img/src=x/onerror=alert(1)><marquee>"'&amp;</marquee>`;

/** The pages that show nothing which anyone else wrote. */
const unmarked = [
  "overview",
  "workflows-new",
  "template-starter",
  "schedules",
  "schedules-new",
  "usage",
  "actions-new",
  "tokens",
  "token-budget",
  "token-new",
  "reference",
];

const looks = [1280, 360].flatMap((width) => (["light", "dark"] as const).map((scheme) => [width, scheme] as const));

async function checkLooks(page: Page) {
  await page.evaluate(axe.source);
  const faults: string[] = [];
  for (const [width, colorScheme] of looks) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => new Promise(requestAnimationFrame)); // scripts hear of the change with the next frame
    const { violations } = await page.evaluate(() =>
      (globalThis as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"] }),
    );
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical")
        faults.push(`${width} ${colorScheme} ${id} ${nodes.length}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
    }
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) faults.push(`wider than ${width}`);
    const cramped = await page
      .locator("input:not([type=checkbox], [type=radio], .swagger-ui *):visible")
      .evaluateAll((inputs) => inputs.filter((input) => input.clientWidth < 60).map((input) => input.outerHTML));
    faults.push(...cramped.map((input) => `${width} too narrow to type in: ${input}`));
  }
  await page.setViewportSize({ width: 1280, height: 800 });
  assert.deepEqual(faults, []);
}

/** Presses Tab all the way round, and expects to have met every control with a ring around it. */
async function checkKeyboard(page: Page) {
  const count = await page.evaluate(() => {
    const within = document.querySelector("dialog[open]") ?? document;
    const controls = [...within.querySelectorAll("a[href], button, input, select, textarea, summary")];
    const usable = controls.filter((control) => control.checkVisibility() && !control.matches(":disabled, .swagger-ui *"));
    for (const control of usable) control.setAttribute("data-unmet", "");
    addEventListener("focusin", () => {
      const focused = document.activeElement!;
      if (getComputedStyle(focused).outlineStyle !== "none") focused.removeAttribute("data-unmet");
    });
    return within.querySelectorAll("a, button, input, select, textarea, summary, [tabindex]").length;
  });
  const unmet = () => page.evaluate(() => [...document.querySelectorAll("[data-unmet]")].map((control) => control.outerHTML));
  for (let presses = 0; presses < 3 * count && (await unmet()).length > 0; presses++) await page.keyboard.press("Tab");
  assert.deepEqual(await unmet(), []);
}

test("the sign-in page is accessible", async (t) => {
  const page = await newPage(t);
  await page.goto(`${server}/console/`);
  await see(page, "Or paste a token");
  await checkLooks(page);
});

test("an empty server shows the next step", async (t) => {
  const page = await signedIn(t);
  await see(page, /curl -N http:.*\/v1\/chat\/completions[^]*owner\.token/);
  await checkLooks(page);
  for (const [name, stop] of Object.entries(emptyTour)) await t.test(name, () => visit(page, stop).then(() => checkLooks(page)));
});

test("every page shows markup as text, is accessible, works by keyboard and fits a phone", async (t) => {
  const tour = await addSamples(markup);
  const page = await signedIn(t);
  for (const [name, stop] of Object.entries(tour)) {
    await t.test(name, async () => {
      await visit(page, stop);
      assert.equal(await page.locator("marquee, #page img").count(), 0);
      const shown = await page
        .locator("#page")
        .evaluate((main) => [main.textContent, ...[...main.querySelectorAll("textarea")].map((area) => area.value)].join());
      assert.equal(shown.includes(markup.trim()), !unmarked.includes(name));
      await checkLooks(page);
      await checkKeyboard(page);
    });
  }
});
