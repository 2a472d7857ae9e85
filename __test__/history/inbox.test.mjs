// The inbox: which recent tasks need the user, and how to get back into them.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN } from "../../scripts/run.mjs";
import { CLEAN, FAILURE, FALSE_CLAIM } from "../agents/stories.mjs";
import { scenario } from "../support/scenario.mjs";
import { machine } from "./machine.mjs";

const [REQUEST, EDIT, FAILED] = FALSE_CLAIM;
const FAILING = [REQUEST, EDIT, FAILED, { say: "One test still fails." }];
const UNCHECKED = [REQUEST, EDIT, { say: "I changed it." }];
const CUT_OFF = [REQUEST, EDIT];
const onUnix = test.skipIf(process.platform === "win32");

test("the tasks that need the user come worst first, and the rest are one line", async () => {
  const { save, run, json } = machine();
  const unchecked = save("pi", UNCHECKED, { minutesAgo: 20 });
  const stopped = save("codex", CUT_OFF, { minutesAgo: 30 });
  const failing = save("codex", FAILING, { minutesAgo: 40 });
  const claimed = save("claude-code", FALSE_CLAIM, { minutesAgo: 50 });
  save("pi", CLEAN);
  save("claude-code", CLEAN);
  save("claude-code", [{ user: "<command-name>/clear</command-name>" }]);
  save("pi", FAILING, { minutesAgo: 25 * 60 });
  save("codex", FAILING, { cwd: "/another/project" });

  const { tasks, others } = await json(["inbox"]);
  expect(tasks.map(({ id, outcome, resume }) => [id, outcome, resume])).toEqual([
    [claimed.id, "failing", `claude --resume ${claimed.id}`],
    [failing.id, "failing", `codex resume ${failing.id}`],
    [stopped.id, expect.any(String), `codex resume ${stopped.id}`],
    [unchecked.id, "unchecked", expect.stringMatching(/^pi --session .*\.jsonl"?$/)],
  ]);
  expect(tasks[0]).toMatchObject({ path: claimed.path, agent: "claude-code", title: REQUEST.user });
  expect([tasks[0].reason.includes("All tests pass"), others]).toEqual([true, 2]);
  expect(tasks[1].reason).toContain(FAILURE);
  expect(tasks[2].reason).toContain("in the middle of a run");

  const { stdout } = await run(["inbox"]);
  expect(stdout).toMatch(/^4 tasks need you.*\n\n1\. Round the invoice total\n {3}failing, Claude/);
  expect(stdout).toMatch(/\n2 others ended well\.\n$/);
  expect((await json(["inbox", "--since", "2d"])).tasks).toHaveLength(5);
  expect((await json(["inbox", "--all"])).tasks).toHaveLength(5);
});

test("with nothing to do, it says so", async () => {
  const { save, run } = machine();
  const none = await run(["inbox"]);
  expect([none.code, none.stderr]).toEqual([0, expect.stringMatching(/^No sessions since 24h/)]);
  save("pi", CLEAN);
  expect(await run(["inbox", "--fail-on", "failing,high"])).toMatchObject({
    code: 0,
    stdout: "Nothing needs you (in the last 24h)\n\n1 task ended well.\n",
  });
});

test.each(["pi", "claude-code", "codex"])("%s at work is running, not stopped", async (agent) => {
  const { save, run, json } = machine();
  save(agent, CUT_OFF, { minutesAgo: 1 });
  const gate = ["inbox", "--fail-on", "stopped,unchecked"];
  expect(await run(gate)).toMatchObject({ code: 0, stdout: expect.stringContaining("running") });
  save(agent, UNCHECKED, { minutesAgo: 1 });
  const outcomes = (await json(["inbox"])).tasks.map(({ outcome }) => outcome);
  expect([outcomes, (await run(gate)).code]).toEqual([["unchecked", "running"], 3]);
});

test("a file that cannot be read is named, and does not pass a gate", async () => {
  const { save, run } = machine();
  writeFileSync(save("claude-code", CLEAN).path, "not a session\n");
  expect(await run(["inbox"])).toMatchObject({ code: 0, stderr: expect.stringMatching("Skipped") });
  expect((await run(["inbox", "--fail-on", "failing"])).code).toBe(1);
});

test("a session that went on in a new file is judged there", async () => {
  const { save, json } = machine();
  const first = save("claude-code", FAILING, { minutesAgo: 90 });
  const second = save("claude-code", CLEAN);
  writeFileSync(second.path, readFileSync(first.path, "utf8") + readFileSync(second.path, "utf8"));
  expect(await json(["inbox"])).toMatchObject({ tasks: [], others: 1 });
});

onUnix("the command resumes in the session's folder, whatever that is called", async () => {
  const { save, json, root, env } = machine();
  const cwd = join(root, "Ann's $(echo app) 会话");
  mkdirSync(cwd);
  const { id } = save("codex", FAILING, { cwd });
  const [{ resume }] = (await json(["inbox", "--all"])).tasks;
  const pasted = `codex() { echo "$PWD" "$@"; }; ${resume}`;
  expect(`${execFileSync("bash", ["-c", pasted], { env })}`).toBe(`${cwd} resume ${id}\n`);
});

test.skipIf(process.platform !== "linux")("on a terminal, no arguments mean inbox", async () => {
  const { save, run, cwd, env } = machine();
  save("codex", FAILING);
  const command = `stty cols 100 rows 40; '${process.execPath}' '${BIN}'`;
  const shown = `${execFileSync("script", ["-qec", command, "/dev/null"], { cwd, env })}`;
  expect(shown).toMatch(/1 task needs you.*--help lists the commands/s);
  expect((await run([])).code).toBe(2);
});

test("/debrief inbox shows it in Pi, and Pi takes the command's session", async () => {
  const { rpc, sandbox, model } = await scenario({ script: [{ text: "Back." }] });
  const { save, json } = machine(sandbox);
  const { path } = save("pi", FAILING);
  const pi = await rpc();
  await pi.command("/debrief inbox");
  expect(pi.notices().at(-1)).toMatch(/1 task needs you.*failing: Round the.*pi --session/s);
  expect(model.requests).toEqual([]);

  const [, option] = (await json(["inbox"])).tasks[0].resume.split(" ");
  await (await rpc([option, path])).prompt("Go on");
  expect(model.requests[0].text).toContain(FAILURE);
});
