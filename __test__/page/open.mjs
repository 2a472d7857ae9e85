// Opens saved pages, in one browser for each file of tests.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { browserPath, isFirefox, launchBrowser, NO_BROWSER } from "./browser.mjs";

export const LAPTOP = { viewport: { width: 1280, height: 720 } };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

const isLeftOut = !browserPath && !process.env.PI_DEBRIEF_REQUIRE_BROWSER;
if (isLeftOut)
  process.stderr.write(`Left out: the browser tests in __test__/page, because ${NO_BROWSER}.\n`);

let launched;
beforeEach(({ skip }) => skip(isLeftOut, NO_BROWSER));
afterAll(async () => (await launched)?.close());

/** Runs the command with `--html`, and returns the page's path. */
export async function save(machine, args, name = "page.html") {
  const file = join(machine.cwd, name);
  expect(await machine.run([...args, "--html", file])).toMatchObject({ code: 0 });
  return file;
}

/** `seen` gets each request, error and dialog. */
export async function visit(file, options = {}, hash = "") {
  launched ??= launchBrowser();
  const page = await (await launched).newPage({ offline: true, ...options });
  onTestFinished(() => page.close());
  const [url, seen] = [pathToFileURL(file).href, []];
  page.on("request", (request) => request.url().split("#")[0] !== url && seen.push(request.url()));
  for (const event of ["console", "pageerror", "dialog"])
    page.on(event, (what) => seen.push(`${event}: ${what}`));
  await page.goto(url + hash);
  return { page, seen, html: readFileSync(file, "utf8") };
}

/** Saves a page and visits it. */
export const open = async (machine, args, options) => visit(await save(machine, args), options);

/** The entry has the focus, and the top of it is what the reader sees there. */
export function expectAt(page, id) {
  const reached = () => {
    const { left, top } = document.activeElement.getBoundingClientRect();
    return (
      document.activeElement.contains(document.elementFromPoint(left + 20, top + 8)) &&
      document.activeElement.id
    );
  };
  return expect.poll(() => page.evaluate(reached)).toBe(id);
}

/** Playwright cannot touch Firefox. */
export const tap = (locator) => (isFirefox ? locator.click() : locator.tap());

/** How many pixels of the page are off the side of the screen. */
export async function overflowOf(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  return Math.max(0, width - page.viewportSize().width);
}

/** For a test that needs print, a dark system or scripts off. Playwright gives Firefox none. */
export const testInChromium = test.skipIf(isFirefox);
