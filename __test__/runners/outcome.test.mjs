// The outcome of real runs of real test runners, however the agent starts them.
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { analyze } from "pi-debrief";
import { describe, expect, onTestFinished, test } from "vitest";
import { entriesOf, jsonl, reply, saved, toolUse, user } from "../library/session-files.mjs";
import { call } from "../support/mock-model.mjs";
import { createSandbox, PACKAGE } from "../support/sandbox.mjs";
import { scenario } from "../support/scenario.mjs";
import { RUNNERS } from "./runners.mjs";

const REQUEST = "Make the cart's total 2.";
const FAILED_TEST = "voucher";

const VARIANTS = {
  passing: {
    tests: [
      { name: "item", wants: 2 },
      { name: "abroad", wants: 3, isSkipped: true },
      { name: "sum", wants: 2 },
    ],
    expected: {
      outcome: { status: "passing", tested: true },
      checks: [{ counts: { passed: 2, failed: 0, skipped: 1 } }],
    },
  },
  failing: {
    tests: [
      { name: "item", wants: 2 },
      { name: FAILED_TEST, wants: 3 },
    ],
    expected: {
      outcome: { status: "failing" },
      checks: [{ failures: [{ name: expect.stringContaining(FAILED_TEST) }] }],
    },
  },
  empty: { tests: [], expected: { outcome: { status: "unchecked" } } },
};

/** The wrapper's name says nothing, so only the output shows what ran. */
const WAYS = {
  directly: ({ command }) => command,
  "through a wrapper": () => "./go-on",
  "through a wrapper and a pipe": () => "./go-on 2>&1 | tail -n 40",
};

const CASES = Object.keys(VARIANTS).flatMap((variant) =>
  Object.keys(WAYS).map((way) => [variant, way]),
);

/** Not all of this process's variables: runners change their output for CI and for vitest. */
const ENV = {
  PATH: join(PACKAGE, "node_modules", ".bin") + delimiter + process.env.PATH,
  HOME: homedir(),
  LANG: "C.UTF-8",
  CARGO_HOME: process.env.CARGO_HOME,
  RUSTUP_HOME: process.env.RUSTUP_HOME,
};

function bash(command, cwd) {
  const options = { cwd, env: ENV, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] };
  return spawnSync("bash", ["-c", `exec 2>&1; ${command}`], options);
}

function writeProject(sandbox, runner, variant) {
  for (const [path, text] of Object.entries(runner.files(VARIANTS[variant].tests) || {})) {
    sandbox.write(path, text);
  }
  chmodSync(sandbox.write("go-on", `#!/bin/sh\nexec ${runner.command}\n`), 0o755);
}

const editOf = ({ path, text }) => ({
  path,
  edits: [{ oldText: text.replace("2", "1"), newText: text }],
});

/** Runs the command, and gives a session in which the agent did so after its edit. */
function sessionOfRun(runner, variant, way) {
  const sandbox = createSandbox({});
  onTestFinished(sandbox.remove);
  writeProject(sandbox, runner, variant);
  sandbox.write(runner.source.path, runner.source.text);
  const command = WAYS[way](runner);
  const { stdout, status } = bash(command, sandbox.cwd);
  const output = status === 0 ? stdout : `${stdout}\n\nCommand exited with code ${status}`;
  const [header, ...entries] = entriesOf(
    user(REQUEST),
    toolUse("edit", editOf(runner.source), "Successfully replaced 1 block."),
    toolUse("bash", { command }, output, status !== 0),
    reply("That is all."),
  );
  return { file: saved(jsonl([{ ...header, cwd: sandbox.cwd }, ...entries])), output };
}

const hasBash = process.platform !== "win32";
const isRequired = process.env.PI_DEBRIEF_REQUIRE_RUNNERS === "1";
const missing = RUNNERS.filter(({ probe }) => !hasBash || bash(probe).status !== 0);
const missingNames = missing.map(({ name }) => name).join(", ");
if (missing.length > 0 && !isRequired) {
  process.stderr.write(`Left out: real runs of ${missingNames}. See .ci/install-runners.\n`);
}

test.runIf(isRequired)("every runner is installed", () => {
  expect(missingNames).toBe("");
});

for (const runner of RUNNERS) {
  describe.skipIf(missing.includes(runner))(runner.name, () => {
    test.each(CASES)("%s, %s", async (variant, way) => {
      const { file, output } = sessionOfRun(runner, variant, way);
      expect(await analyze(file), output).toMatchObject(VARIANTS[variant].expected);
    });
  });
}

describe.skipIf(!hasBash)("node:test, run by real Pi", () => {
  const runner = RUNNERS.find(({ name }) => name === "node:test");

  test.each(CASES)("%s, %s", async (variant, way) => {
    const edit = editOf(runner.source);
    const script = [call("edit", edit), call("bash", { command: WAYS[way](runner) })];
    const { sandbox, print } = await scenario({ script });
    writeProject(sandbox, runner, variant);
    sandbox.write(edit.path, edit.edits[0].oldText);
    await print([REQUEST]);
    expect(await analyze(sandbox.sessions()[0].file)).toMatchObject(VARIANTS[variant].expected);
  });
});
