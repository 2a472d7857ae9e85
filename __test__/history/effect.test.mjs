// Whether an adopted lesson's failure came back.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadAddon } from "../../src/node/load.cjs";
import { failingSession, moved, shell } from "../cli/shell.mjs";
import { writeReport } from "../lessons/reports.mjs";
import { LESSON, mendedSession, smoothSession } from "./migrations.mjs";

const REPORTED = "Keep the schema current.";
const UNCITED = "Write short commits.";

test("an adopted lesson gets the counts before and since, once its failure and date are known", async () => {
  const machine = shell();
  let kept = 0;
  const keep = (daysFromNow, ...sessions) => {
    for (const entries of sessions) {
      const date = new Date(Date.now() + daysFromNow * 86_400_000 + kept * 60_000).toISOString();
      machine.keep(moved(entries, date, { id: `s${kept++}` }));
    }
  };
  const adopt = async (listed, edited = listed) => {
    const choice = { project: machine.cwd, agentDir: machine.agentDir, listed, edited };
    const addon = loadAddon();
    await addon.adoptLesson(choice, await addon.proposeLesson(choice));
  };
  const all = async () => {
    const { fixes, lessons } = JSON.parse((await machine.run(["lessons", "--json"])).stdout);
    return [...fixes, ...lessons];
  };
  const effects = async () => (await all()).map(({ effect }) => effect);

  keep(-9, mendedSession(), smoothSession(), mendedSession(), failingSession());
  machine.keep(moved(mendedSession(), "2026-03-01", { id: "other" }), join(machine.root, "other"));
  // e2 is the user's request, and e4 the failure.
  writeReport(machine, [`${REPORTED} [#e4]`, `${UNCITED} [#e2]`], { session_id: "s0" });
  expect(await effects()).toEqual([undefined, undefined, undefined]);

  await adopt(LESSON, "Always migrate first.");
  await adopt(REPORTED);
  await adopt(UNCITED);
  keep(1, smoothSession(), smoothSession(), smoothSession(), failingSession());
  const effect = { before: { sessions: 4, failed: 2 }, after: { sessions: 4, failed: 0 } };
  expect(await effects()).toEqual([effect, effect, undefined]);
  const printed = async () => (await machine.run(["lessons"])).stdout;
  expect(await printed()).toContain("2 of 4 sessions before, 0 of 4 since. It is too early");

  keep(2, mendedSession());
  expect(await printed()).toContain("2 of 4 sessions before, 1 of 5 since. The failure goes on.\n");

  rmSync(join(machine.cwd, ".agent-postmortem", "edited-lessons"), { recursive: true });
  const undated = (await all()).find(({ text }) => text === REPORTED);
  expect([undated.adopted, undated.effect]).toEqual([true, undefined]);
});
