// Runs the demo, and saves the top of its session's page as docs/images/page.png. It needs chromium
// and pngquant.
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../__test__/page/browser.mjs";
import { BIN, CAPTURE, fail, ROOT, run } from "./run.mjs";

const WIDTH = 1120;
const MARGIN = 8;
const IMAGE = join(ROOT, "docs", "images", "page.png");

const demo = run(process.execPath, [join(ROOT, "scripts", "demo.mjs")], CAPTURE);
const [, session, sandbox] =
  /^Fresh session: +((.*pi-debrief-\w+)[/\\]agent[/\\].*)$/m.exec(demo) ??
  fail("The demo named no session.");
const file = join(String(sandbox), "page.html");
run(process.execPath, [BIN, "analyze", String(session), "--html", file], CAPTURE);

const browser = await launchBrowser();
const page = await browser.newPage({
  viewport: { width: WIDTH, height: 800 },
  colorScheme: "light",
});
await page.goto(pathToFileURL(file).href);
const report = (await page.locator("#report").boundingBox()) ?? fail("The page has no report.");
await page.screenshot({
  path: IMAGE,
  fullPage: true,
  clip: { x: 0, y: 0, width: WIDTH, height: report.y - MARGIN },
});
await browser.close();
run("pngquant", ["--force", "--nofs", "--strip", "--output", IMAGE, "128", IMAGE]);
rmSync(String(sandbox), { recursive: true });
console.log(`${IMAGE}: ${Math.round(statSync(IMAGE).size / 1000)} kB`);
