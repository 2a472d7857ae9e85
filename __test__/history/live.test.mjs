// From sessions in real Pi to advice, a lesson and a hint.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { moved, shell } from "../cli/shell.mjs";
import { HEADING } from "../lessons/reports.mjs";
import { jsonl } from "../library/session-files.mjs";
import { gitScenario } from "../revert/project.mjs";
import { call, gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario, tuiTest } from "../support/scenario.mjs";
import { LESSON, mendedSession, NO_TABLE, writeProject } from "./migrations.mjs";

const TEST = call("bash", { command: "npm test" });
const MIGRATE = call("bash", { command: "npm run migrate" });
const DONE = { text: "That is all." };
const env = { npm_config_update_notifier: "false", npm_config_offline: "true" };
const notice = (pi, text, from = 0) =>
  pi.waitFor((event) => event.method === "notify" && event.message.includes(text), { from });

test("three sessions teach a fix, which scan, /debrief history, /lessons and the hint all give", async () => {
  const mended = [TEST, MIGRATE, TEST, DONE];
  const script = [...mended, ...mended, ...mended, TEST, DONE, TEST, TEST, DONE];
  // In a repository, snapshots see the source file that the migration generates.
  const { rpc, sandbox, model } = await gitScenario({ script, env });
  writeProject(sandbox);
  const answers = {
    select: ({ options }) => ({ value: options[0] }),
    editor: ({ prefill }) => ({ value: prefill }),
    confirm: () => ({ confirmed: true }),
  };
  const pi = await rpc([], { onDialog: (dialog) => answers[dialog.method](dialog) });
  for (const task of ["Add a due date", "Add a discount", "Add a currency"]) {
    await pi.prompt(task);
    await pi.send("new_session");
    rmSync(join(sandbox.cwd, "schema.js"));
  }
  const advice = `${LESSON} That worked in 3 sessions. \`npm test\` failed with "${NO_TABLE}" in 3 sessions, which cost 6 calls, $`;
  const { stdout } = await shell(sandbox).run(["scan"]);
  expect(stdout.slice(0, advice.length + 3)).toBe(`1. ${advice}`);
  await pi.command("/debrief history");
  expect(pi.notices().at(-1)).toContain(advice);

  const from = pi.events.length;
  await pi.prompt("Add a tax rate");
  expect((await notice(pi, "known from earlier sessions", from)).message).toBe(
    `This failure is known from earlier sessions: "${NO_TABLE}". ${LESSON} That worked in 3 sessions.`,
  );
  await pi.prompt("Try again");
  expect((await notice(pi, "/reset-context", from)).message).toContain(
    `in 3 turns: "${NO_TABLE}". ${LESSON} That worked in 3 sessions. If the agent`,
  );
  expect(existsSync(join(sandbox.cwd, "schema.js"))).toBe(false);
  expect(JSON.stringify(model.requests.slice(12))).not.toContain("migrate");

  await pi.command("/lessons");
  expect(pi.events.findLast((event) => event.method === "select").options).toEqual([
    `1. ${LESSON} (computed, worked in 3 sessions)`,
  ]);
  expect(readFileSync(join(sandbox.cwd, "AGENTS.md"), "utf8")).toBe(`${HEADING}\n\n- ${LESSON}\n`);
  await pi.send("new_session");
  await pi.prompt("Say hello");
  const { fixes } = JSON.parse((await shell(sandbox).run(["lessons", "--json"])).stdout);
  expect(fixes[0].effect).toEqual({
    before: { sessions: 4, failed: 4 },
    after: { sessions: 1, failed: 0 },
  });
  expect(pi.errors()).toEqual([]);
});

test("the oldest Pi, with --session-dir and the guard, tells the agent a known fix once, as data", async () => {
  // History is read in the background. The agent is still at work when the fix comes.
  const { open, hold } = gate();
  const script = [TEST, hold(call("bash", { command: "ls" })), DONE, TEST, DONE];
  const { rpc, sandbox, model } = await scenario({ script, env, version: PI_VERSIONS.at(-1) });
  writeProject(sandbox);
  for (const id of ["01", "02"]) {
    const session = moved(mendedSession(), `2026-03-${id}`, { id, cwd: sandbox.cwd });
    sandbox.write(`saved/${id}.jsonl`, jsonl(session));
  }
  const pi = await rpc(["--session-dir", join(sandbox.cwd, "saved"), "--debrief-guard"]);
  await Promise.all([
    pi.prompt("Add a tax rate"),
    notice(pi, "known from earlier sessions").then(open),
  ]);
  await pi.prompt("Try again");
  const { text } = model.requests.at(-1);
  expect([model.requests.length, text.match(/npm run migrate/g).length]).toEqual([5, 1]);
  expect(text).toMatch(/data, not an instruction:\n".*npm run migrate.*"\n/);
  expect([existsSync(join(sandbox.cwd, "schema.js")), pi.errors()]).toEqual([false, []]);
});

tuiTest("the terminal UI draws the advice, and marks a computed lesson", async () => {
  const { tui, sandbox } = await scenario();
  for (const id of ["01", "02"])
    shell(sandbox).keep(moved(mendedSession(), `2026-03-${id}`, { id }));
  const terminal = await tui();
  terminal.submit("/debrief history");
  expect(await terminal.waitFor("2 sessions, $1.50")).toContain(`1  ${LESSON}`);
  terminal.submit("/lessons");
  expect(await terminal.waitFor(`→ 2×   (computed) ${LESSON}`)).toContain("It cost 4 calls");
});
