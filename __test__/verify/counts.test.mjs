// What a verification is to the rest: the verdict, a pull request, and the Stop hook.
import { expect, test } from "vitest";
import { moved } from "../cli/shell.mjs";
import { entriesOf, reply, toolUse, user } from "../library/session-files.mjs";
import { NODE } from "./projects.mjs";
import { CODE, project, SUMS, TAXES } from "./rig.mjs";

const EDIT = toolUse("write", { path: "cart.js", content: "export {};" }, "ok");
const run = (command, output, isError) => toolUse("bash", { command }, output, isError);
const cart = (code) => ({ "cart.js": NODE.files({ ...CODE, ...code }, [])["cart.js"] });

function worked(steps, tests = [SUMS, TAXES]) {
  const machine = project(NODE.files(CODE, tests));
  const entries = entriesOf(user("Add a fee"), EDIT, ...steps, reply("Done."));
  const file = machine.keep(moved(entries, new Date().toISOString()));
  const analyze = async () => JSON.parse((await machine.run(["analyze", "--json"])).stdout);
  return { ...machine, file, analyze };
}

test("the verdict is the verified one while the files match, also after a commit", async () => {
  const machine = worked([]);
  machine.change({ ...cart({ fee: 1 }), "fee.js": "export {};\n" });
  expect((await machine.analyze()).outcome).toMatchObject({ status: "unchecked", verified: false });
  await machine.verify(["--yes"]);
  machine.commit();
  machine.change({ "notes.md": "No check reads this." });
  const verified = { status: "passing", tested: true, verified: true };
  expect(await machine.analyze()).toMatchObject({ outcome: verified, findings: [] });
  expect((await machine.run(["analyze"])).stdout).toContain("Outcome: passing, verified\n");

  machine.change(cart({ fee: 2 }));
  expect((await machine.analyze()).outcome).toMatchObject({
    status: "unchecked",
    verified: false,
    summary: expect.stringContaining("The files have changed since they were verified"),
  });
});

test("a verified failure brings a task that looked well into the inbox", async () => {
  const machine = worked([run("npm test", "ℹ pass 2\nℹ fail 0\n")]);
  const inbox = async () => JSON.parse((await machine.run(["inbox", "--json"])).stdout);
  machine.change(cart({ tax: 6 }));
  expect(await inbox()).toMatchObject({ tasks: [], others: 1 });
  await machine.verify(["--yes"]);
  expect(await inbox()).toMatchObject({ tasks: [{ outcome: "failing" }], others: 0 });
});

test("a verified failure outranks the session's pass, and brings its findings", async () => {
  const machine = worked([run("npm test", "ℹ pass 2\nℹ fail 0\n")]);
  machine.change(NODE.files({ total: 3, tax: 6 }, [{ ...SUMS, wants: 3 }, TAXES]));
  await machine.verify(["--yes", "--prove"]);
  const { outcome, findings } = await machine.analyze();
  expect(outcome).toMatchObject({ status: "failing", verified: true });
  expect(findings.find(({ kind }) => kind === "old-tests-fail").evidence).toHaveLength(1);
  expect((await machine.run(["analyze", "--fail-on", "old-tests-fail"])).code).toBe(3);
});

test("a pass of one check does not clear the session's failure of another", async () => {
  const failed = "a.ts(1,1): error TS2304: Cannot find name 'rate'.\n\nCommand exited with code 2";
  const machine = worked([run("npx tsc", failed, true)]);
  await machine.verify(["--check", "npm test"]);
  expect((await machine.analyze()).outcome).toMatchObject({ status: "failing", verified: false });
});

test("a result is not kept if a file changed while the checks ran", async () => {
  const machine = worked([]);
  const { notes } = await machine.verify(["--check", "node --test && echo >> cart.js"]);
  expect(notes).toEqual(["`cart.js` changed while the checks ran, so this result is not kept"]);
  expect((await machine.analyze()).outcome.verified).toBe(false);
});

test("the terminal and the pull request's section tell new failures from old ones", async () => {
  const machine = worked([], [SUMS, { ...TAXES, name: "taxes @ann <b>", wants: 9 }]);
  machine.change(cart({ total: 3 }));
  const { stdout, code } = await machine.run(["verify", "--yes"]);
  expect(code).toBe(3);
  expect(stdout).toMatch(/^Outcome: failing\n {2}npm test +2 failed .*\n +new +sums\n +old +taxes/);
  const markdown = (await machine.run(["verify", "--markdown"])).stdout;
  expect(markdown).toContain(`### Verification

**Outcome: failing.** \`npm test\` failed, with a new failure: \`sums\` (and 1 other failure)

- \`npm test\`: 2 failed
  - New failure: \`sums\`
  - Failed before this change too: \`taxes @ann <b>\`
`);
});

async function stop(machine, flags, isActive) {
  const child = machine.start(["hook", ...flags]);
  const input = { hook_event_name: "Stop", transcript_path: machine.file, cwd: machine.cwd };
  child.stdin.end(JSON.stringify({ ...input, stop_hook_active: isActive }));
  const { stdout, stderr, code } = await machine.ended(child);
  expect({ stderr, code }).toEqual({ stderr: "", code: 0 });
  return JSON.parse(stdout || "{}");
}

test("`hook --verify` needs approval, and sends the agent back three times", async () => {
  const machine = worked([]);
  expect((await stop(machine, ["--verify"], false)).systemMessage).toContain("ran no check");
  await machine.verify(["--yes"]);
  machine.change(cart({ total: 9 }));
  expect((await stop(machine, [], false)).decision).toBeUndefined();
  const answers = [];
  for (const total of [3, 4, 5, 6]) {
    machine.change(cart({ total }));
    answers.push(await stop(machine, ["--verify"], total > 3));
  }
  expect(answers.map(({ decision }) => decision)).toEqual(["block", "block", "block", undefined]);
  expect(answers[0].reason).toContain('New failures: "sums"');
  expect(answers[3].systemMessage).toContain("pi-debrief ran the checks: failing");
});

test("`hook --verify` never sends the agent back for an old failure", async () => {
  const machine = worked([], [SUMS, { ...TAXES, wants: 9 }]);
  await machine.verify(["--yes"]);
  machine.change(cart({ fee: 1 }));
  expect(await stop(machine, ["--verify"], false)).toEqual({
    systemMessage: expect.stringContaining("failing, as it did before"),
  });
});
