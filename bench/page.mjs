// `node bench/page.mjs`: how soon the page of a session of 10,000 entries can be used, in Chromium.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../__test__/page/browser.mjs";
import { BIN, run } from "../scripts/run.mjs";
import { writeRepeated } from "./sessions/scale.mjs";
import { typicalSession } from "./sessions/synthetic.mjs";
import { printMedians } from "./stopwatch.mjs";

const [RUNS, ENTRIES] = [5, 10_000];
const PAINTED =
  "new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))";

const scratch = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const entries = typicalSession();
const times = Math.ceil(ENTRIES / entries.length);
const [session, file] = [
  writeRepeated(join(scratch, "session.jsonl"), entries, times),
  join(scratch, "page.html"),
];

const browser = await launchBrowser();
await printMedians(RUNS, async (time) => {
  const page = await browser.newPage();
  /** @type {(step: string, work: () => Promise<unknown>) => Promise<void>} */
  const timeToPaint = (step, work) => time(step, () => work().then(() => page.evaluate(PAINTED)));
  /**
   * @type {(selector: string) => Promise<void>} Playwright's own selectors would take longer than
   * the page does.
   */
  const click = async (selector) => {
    const { x, y } = await page.evaluate((selector) => {
      const target = [...document.querySelectorAll(selector)].at(-1);
      target?.scrollIntoView({ block: "center" });
      return target?.getBoundingClientRect().toJSON();
    }, selector);
    await page.mouse.click(x + 2, y + 5);
  };

  await time("Make the page", () =>
    run(process.execPath, [BIN, "analyze", session, "--html", file], { stdio: "pipe" }),
  );
  await timeToPaint("Open it: all parsed, the script run, and painted", () =>
    page.goto(pathToFileURL(file).href),
  );
  await timeToPaint("Go from the last compaction's mark to its entry", async () => {
    await click(".lane.compaction rect");
    await page.waitForFunction("document.activeElement.matches('.row.compaction')");
  });
  await timeToPaint("Show only the failures", async () => {
    await click("#filter label");
    await page.waitForFunction("document.documentElement.dataset.filter === 'failures'");
  });
  await page.close();
});
const [from, to] = [session, file].map((path) => Math.round(statSync(path).size / 1e6));
console.log(
  `\n${entries.length * times} entries, ${from} MB, as a page of ${to} MB. Chromium ${browser.version()}.`,
);
await browser.close();
