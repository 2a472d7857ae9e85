// What a release wrote opens in this version. The fixtures are never regenerated: a new format gets
// a new folder.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { analyze } from "pi-debrief";
import { expect, test } from "vitest";
import { ownPi, readArtifact } from "../postmortem/rig.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { tuiTest } from "../support/scenario.mjs";

const FIXTURES = join(PACKAGE, "__test__", "fixtures", "0.1.0");
const namesIn = (folder) => readdirSync(join(FIXTURES, folder)).sort();
const [PARENT, CHILD] = namesIn("sessions");
const checkpoint = readArtifact(join(FIXTURES, "checkpoints", namesIn("checkpoints")[0]));

/**
 * Puts the fixtures where a user would have them after moving the project. Gives the child's file.
 */
function restore(sandbox) {
  for (const folder of ["checkpoints", "reports"]) {
    cpSync(join(FIXTURES, folder), join(sandbox.cwd, ".agent-postmortem", folder), {
      recursive: true,
    });
  }
  const [, child] = [PARENT, CHILD].map((name) => {
    // Pi works in the folder that the header names.
    const [header, ...entries] = readFileSync(join(FIXTURES, "sessions", name), "utf8").split("\n");
    const moved = JSON.stringify({ ...JSON.parse(header), cwd: sandbox.cwd });
    return sandbox.write(`../old/${name}`, [moved, ...entries].join("\n"));
  });
  return child;
}

test("the fixtures are the bytes that 0.1.0 wrote", () => {
  const hash = createHash("sha256");
  for (const folder of ["sessions", "checkpoints", "reports"]) {
    for (const name of namesIn(folder)) hash.update(readFileSync(join(FIXTURES, folder, name)));
  }
  expect(hash.digest("hex")).toBe(
    "283719e8c34f95293f6b5f823401b87e10a176314432ed54a834ed874be47be4",
  );
});

test("the library reads both sessions whole", async () => {
  const [parent, child] = await Promise.all(
    [PARENT, CHILD].map((name) => analyze(join(FIXTURES, "sessions", name))),
  );
  expect([parent.damage, child.damage]).toEqual([[], []]);
  expect(parent.totals).toMatchObject({ userMessages: 2, toolCalls: 9, compactions: 1 });
  expect(parent.failures.map(({ hidden }) => hidden)).toEqual([false, false, true]);
  expect(child.totals).toMatchObject({ userMessages: 1, toolCalls: 3 });
});

test("the command line finds the report's lesson, and shows the report on the page", async () => {
  const { sandbox } = await ownPi({});
  const child = restore(sandbox);
  const command = (...args) =>
    execFileSync(process.execPath, [join(PACKAGE, "src", "node", "bin.cjs"), ...args], {
      cwd: sandbox.cwd,
      stdio: "pipe",
    }).toString();
  expect(command("lessons")).toContain("docs/billing.md");
  command("analyze", child, "--html", "page.html");
  expect(readFileSync(join(sandbox.cwd, "page.html"), "utf8")).toContain(
    "Fixed, on the second attempt.",
  );
});

test.each(PI_VERSIONS)(
  "a review in Pi %s follows the reset and uses the checkpoint",
  async (version) => {
    const { start, sandbox } = await ownPi({ version });
    const rig = await start(["--session", restore(sandbox)]);
    expect(await rig.review()).toMatchObject({
      status: "completed",
      checkpoint_ids: [checkpoint.fields.checkpoint_id],
      unavailable_checkpoint_ids: [],
      session_ids: [checkpoint.fields.session_id, expect.any(String)],
    });
    expect(rig.requests("review")[0].text).toContain("Another rounding variant in `src/money.js`.");
    expect(rig.pi.errors()).toEqual([]);
  },
);

tuiTest("the terminal UI draws the stored cards", async () => {
  const { tui, sandbox } = await ownPi({});
  const pi = await tui(["--session", restore(sandbox)], { rows: 400, ready: "Debrief" });
  expect(pi.screen()).toMatch(
    /Context reset.*Last check +FAILED: npm test.*Debrief\n.*3 tool calls/s,
  );
});
