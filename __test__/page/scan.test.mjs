// The page of a scan, in a real browser.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN } from "../../scripts/run.mjs";
import { CLEAN, FALSE_CLAIM } from "../agents/stories.mjs";
import { CAUSE, failingSession, moved, shell } from "../cli/shell.mjs";
import { machine as withAgents } from "../history/machine.mjs";
import { mendedSession, NO_TABLE, smoothSession } from "../history/migrations.mjs";
import { jsonl } from "../library/session-files.mjs";
import { expectAt, LAPTOP, open, overflowOf, PHONE, tap, testInChromium } from "./open.mjs";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const OUTPUT = `Connecting with ${TOKEN}\n${NO_TABLE}\n    at query (db.js:4:9)`;
/** It needs every kind of quoting. */
const FOLDER = "Ann's $HOME 会话";

/** The tasks s-0 and s-1 were mended, s-2 went smoothly, and s-3 ended failing. */
function history(options) {
  const machine = shell();
  const sessions = [mendedSession(OUTPUT), mendedSession(OUTPUT), smoothSession()];
  for (const [at, entries] of [...sessions, failingSession()].entries()) {
    const session = moved(entries, `2026-03-0${2 * at + 1}`, { id: `task-${at}` });
    machine.write(join(FOLDER, `${at}.jsonl`), jsonl(session));
  }
  return open(machine, ["scan", "--session-dir", FOLDER], options).then((it) => ({
    ...it,
    machine,
  }));
}

async function tabTo(page, selector) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((it) => document.activeElement.matches(it), selector)) return;
  }
  throw new Error(`Tab never reached ${selector}`);
}

const shownRows = (page) =>
  page.locator("tbody tr:visible").evaluateAll((rows) => rows.map(({ id }) => id));

test("by keyboard: from the advice to an example, its task, and a command that works elsewhere", async () => {
  const { page, seen, html, machine } = await history(LAPTOP);
  await tabTo(page, "#advice a");
  await page.keyboard.press("Enter");
  await expectAt(page, "f-0");
  expect(await page.locator("#f-0").innerText()).toMatch(
    /4 calls, \$1\.00.*\$ npm test\nConnecting with \[REDACTED.*at query.*Run npm run migrate before/s,
  );
  expect(html).not.toContain(TOKEN);

  await tabTo(page, "#f-0 .ref");
  await page.keyboard.press("Enter");
  await expectAt(page, "s-1");

  await page.locator("#s-3 summary").focus();
  await page.keyboard.press("Enter");
  const details = await page.locator("#s-3 .opened").innerText();
  expect(details).toMatch(/^Failing npm run build failed.*Repeated failures/s);
  expect(details).toContain(CAUSE);
  await tabTo(page, "#s-3 .command button");
  await page.keyboard.press("Enter");
  const command = await page.evaluate(() => getSelection().toString());
  expect(command).toMatch(/^pi-debrief analyze .*3\.jsonl.$/);
  if (process.platform !== "win32") {
    const pasted = `pi-debrief() { "$NODE" "$BIN" "$@"; }; ${command} --json`;
    const env = { ...machine.env, NODE: process.execPath, BIN };
    const printed = execFileSync("bash", ["-c", pasted], { cwd: machine.agentDir, env });
    expect(JSON.parse(printed).session.id).toBe("task-3");
  }
  expect(seen).toEqual([]);
});

test("by keyboard: the bars lead to tasks, the columns sort, and the box filters", async () => {
  const { page, seen } = await history(LAPTOP);
  await tabTo(page, ".bars.failure a");
  for (const key of ["End", "ArrowLeft"]) await page.keyboard.press(key);
  expect(await page.locator("#readout").innerText()).toBe("5 Mar · 1 session, $0.25, 0 failures");
  await page.keyboard.press("Enter");
  await expectAt(page, "s-2");

  const sortBy = async (name) => {
    await page.getByRole("button", { name }).press("Enter");
    return shownRows(page);
  };
  expect(await sortBy("Failures")).toEqual(["s-3", "s-1", "s-0", "s-2"]);
  expect(await sortBy("Failures")).toEqual(["s-2", "s-1", "s-0", "s-3"]);
  expect(await page.locator("[aria-sort=ascending]").innerText()).toBe("Failures");
  expect(await sortBy("Task")).toEqual(["s-1", "s-0", "s-3", "s-2"]);

  await page.getByRole("searchbox").pressSequentially("FAILING ts2304");
  expect([await shownRows(page), await page.locator("output").innerText()]).toEqual([
    ["s-3"],
    "1 of 4",
  ]);
  await page.locator("#f-0 .ref").press("Enter");
  await expectAt(page, "s-1");
  await page.goBack();
  await expect.poll(() => shownRows(page)).toEqual(["s-3"]);
  expect(seen).toEqual([]);
});

test("on a phone, taps reach the same places, and nothing is wider than the screen", async () => {
  const { page, seen } = await history(PHONE);
  await tap(page.locator(".bars.failure rect").nth(1));
  await expectAt(page, "s-1");
  expect(await page.locator("#s-1").innerText()).toMatch(/task-1.*pi-debrief analyze/s);
  await tap(page.locator("#f-0 summary").first());
  expect(await page.locator("#f-0 pre").innerText()).toContain("at query (db.js:4:9)");
  await tap(page.locator("#filter label:has([value=all])"));
  await tap(page.getByRole("button", { name: "Started" }));
  expect(await shownRows(page)).toEqual(["s-0", "s-1", "s-2", "s-3"]);
  await tap(page.getByRole("button", { name: "Cost" }));
  expect((await shownRows(page)).at(-1)).toBe("s-2");
  await page.getByRole("searchbox").fill("rename");
  expect(await shownRows(page)).toEqual(["s-2"]);
  await tap(page.locator("#f-0 .ref"));
  await expectAt(page, "s-1");
  expect([seen, await overflowOf(page)]).toEqual([[], 0]);
});

testInChromium("without scripts, a row still opens to its findings", async () => {
  const { page } = await history({ javaScriptEnabled: false });
  await page.locator("#s-3 summary").click();
  expect(await page.locator("#s-3 .opened").innerText()).toContain(CAUSE);
});

test("the page opens with the tasks that need attention, and an outcome means that outcome", async () => {
  const machine = withAgents();
  const [request, edit, failed] = FALSE_CLAIM;
  machine.save("pi", [{ user: "Why is it failing, and who stopped it?" }, ...CLEAN.slice(1)]);
  machine.save("pi", [request, edit, failed, { say: "It still fails." }]);
  machine.save("pi", [request, edit, { stop: true }]);
  const { page, seen } = await open(machine, ["scan"], LAPTOP);
  expect(await page.locator("#filter label:has(:checked)").innerText()).toBe("Needs attention 2");
  expect(await shownRows(page)).toEqual(["s-2", "s-1"]);
  for (const [word, row] of Object.entries({ failing: "s-1", stopped: "s-2", passing: "s-0" })) {
    await page.getByRole("searchbox").fill(word);
    expect(await shownRows(page)).toEqual([row]);
  }
  await page.getByRole("searchbox").fill("");
  await page.locator("#filter label", { hasText: "Failing" }).click();
  await page.reload();
  expect([await shownRows(page), seen]).toEqual([["s-1"], []]);
});

test("a recurring failure links to all of its tasks, and Back returns to the link", async () => {
  const { page } = await history(LAPTOP);
  await page.locator("#f-0 .tasks summary").click();
  for (const [position, row] of ["s-1", "s-0"].entries()) {
    const link = page.locator("#f-0 .tasks a").nth(position);
    await link.press("Enter");
    await expectAt(page, row);
    await page.goBack();
    await expect.poll(() => link.evaluate((it) => it === document.activeElement)).toBe(true);
  }
});

test("where only some sessions have a price, tokens rank them and fill the chart", async () => {
  const machine = withAgents();
  machine.save("codex", [...CLEAN, ...CLEAN], { minutesAgo: 600 });
  machine.save("pi", [{ user: "Say hello" }, { say: "Hello." }]);
  const { page } = await open(machine, ["scan"], LAPTOP);
  await page.getByRole("button", { name: "Cost" }).click();
  expect(await shownRows(page)).toEqual(["s-0", "s-1"]);
  expect(await page.locator(".bars.cost .name").innerText()).toMatch(/^Tokens/);
  const [unpriced, priced] = await page
    .locator(".bars.cost rect")
    .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().height));
  expect(unpriced).toBeGreaterThan(priced);
});

test("the Copy button says that it copied, and then reads Copy again", async () => {
  const { page } = await history(LAPTOP);
  await page.locator("#s-3 summary").click();
  const button = page.locator("#s-3 .command button");
  await button.click();
  await expect.poll(() => button.innerText()).toMatch(/Copied|Selected/);
  await expect.poll(() => button.innerText(), { timeout: 10_000 }).toBe("Copy");
});
