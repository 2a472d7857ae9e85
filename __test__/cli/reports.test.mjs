// Finding a report again: `pi-debrief reports`, and `/debrief reports` in real Pi.
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { review } from "pi-debrief";
import { expect, test } from "vitest";
import { PACKAGE } from "../support/sandbox.mjs";
import { scenario, tuiTest } from "../support/scenario.mjs";
import { startEndpoint } from "./endpoint.mjs";
import { failingSession, shell } from "./shell.mjs";

/** Writes a completed review and then a failed one, and gives their paths, newest first. */
async function twoReviews({ keep, cwd }) {
  const { baseUrl } = await startEndpoint("openai", [{}, { status: 400 }]);
  const ask = () => review(keep(failingSession()), { model: "m1", baseUrl, outDir: cwd });
  return [(await ask()).path, (await ask()).path].reverse();
}

test("lists each report with its date, outcome, task and path, newest first", async () => {
  const machine = shell();
  const paths = await twoReviews(machine);
  const { stdout, code } = await machine.run(["reports"]);
  const entries = stdout.split("\n\n").map((entry) => entry.trimEnd().split("\n  "));
  const heading = (label) =>
    expect.stringMatching(`^\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d  ${label}$`);
  const shown = paths.map((path) => expect.stringContaining(path.slice(machine.root.length)));
  expect([code, ...entries]).toEqual([
    0,
    [heading("failing \\(review failed\\)"), "Make the build pass", shown[0]],
    [heading("failing"), "Make the build pass", shown[1]],
  ]);

  const listed = await machine.run(["reports", machine.cwd, "--json"], { cwd: machine.root });
  expect(JSON.parse(listed.stdout).reports).toMatchObject([
    { path: paths[0], outcome: "failing", modelVerdict: null, status: "failed" },
    { path: paths[1], task: "Make the build pass", modelVerdict: "failed", status: "completed" },
  ]);
});

test("lists a report of 0.1.0, and names the files that it skips", async () => {
  const { run, write, cwd } = shell();
  const reports = join(cwd, ".agent-postmortem", "reports");
  cpSync(join(PACKAGE, "__test__", "fixtures", "0.1.0", "reports"), reports, { recursive: true });
  write(".agent-postmortem/reports/notes.md", "Dear diary");
  write(".agent-postmortem/reports/new.md", '---\nschema_version: "agent-postmortem-v2"\n---\n');
  const { stdout, stderr, code } = await run(["reports"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^2026-12-25 .*\n {2}Session 01a2/)]);
  expect(stderr).toMatch(/notes\.md: it is not a postmortem report.*new\.md: .*newer pi-debrief/s);
});

test("says how to make a report when there is none, and refuses a missing folder", async () => {
  const { run } = shell();
  const none = { code: 0, stdout: "", stderr: expect.stringContaining("pi-debrief review") };
  expect(await run(["reports"])).toMatchObject(none);
  const missing = { code: 1, stderr: expect.stringContaining("does not exist") };
  expect(await run(["reports", "nowhere"])).toMatchObject(missing);
});

tuiTest("/debrief reports shows the one that is picked, and no model sees it", async () => {
  const { sandbox, model, tui: start } = await scenario();
  await twoReviews(shell(sandbox));
  const tui = await start([], { rows: 120 });
  tui.submit("/debrief reports");
  await tui.waitFor(/2 reports, newest first.*review failed.*2\. .*failing {2}Make the build/s);
  tui.press("Down", "Enter");
  await tui.waitFor(/Outcome: failing.*The build failed 中.*Citations/s);
  tui.submit("Hello");
  expect((await model.waitForRequest(() => true)).text).not.toContain("The build failed");
});

tuiTest("/debrief page opens the page on a desktop", async ({ skip }) => {
  skip(process.platform !== "linux", "it stands in for xdg-open");
  const { sandbox, tui: start } = await scenario({ env: { DISPLAY: ":0" } });
  chmodSync(sandbox.write("bin/xdg-open", '#!/bin/sh\ncp "$1" bin/opened.html\n'), 0o755);
  const bin = join(sandbox.cwd, "bin");
  sandbox.env.PATH = bin + delimiter + sandbox.env.PATH;
  const tui = await start();
  tui.submit("/debrief page");
  await tui.waitFor("Page saved:");
  await expect.poll(() => readdirSync(bin)).toContain("opened.html");
});
