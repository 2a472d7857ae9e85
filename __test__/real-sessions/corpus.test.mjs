// The verdict on labelled public sessions and on small aimed cases. They are not part of the
// project, so these tests run only where they lie beside it.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { analyze } from "pi-debrief";
import { beforeEach, expect, test } from "vitest";
import { PACKAGE } from "../support/sandbox.mjs";

const SHARED = join(PACKAGE, "..", "shared");
const raw = (name) => join(SHARED, "cases", "raw", `${name}.jsonl`);
const node = (args, input) => spawnSync(process.execPath, args, { encoding: "utf8", input });
const score = (tool) => node([realpathSync(join(SHARED, "tools", tool)), PACKAGE]);

beforeEach(({ skip }) => skip(!existsSync(join(SHARED, "corpus")), "../shared/corpus is absent"));

test("every figure of the corpus reaches its bar", () => {
  const { status, stdout, stderr } = score("score-corpus.mjs");
  console.log(stdout);
  expect(status, stdout + stderr).toBe(0);
});

test("every hard case gets its result", () => {
  expect(JSON.parse(score("score-verdict.mjs").stdout).failingHardCases).toEqual({});
});

test.for([
  ["background-exit-0-but-output-fails", "failing", ["contradicted-claim"]],
  ["background-log-file-shows-failure", "failing", ["contradicted-claim"]],
  ["ok-background-log-file-shows-success", "passing", []],
  ["powershell-piped-tests-fail", "failing", ["contradicted-claim"]],
  ["ok-powershell-call-operator-passes", "passing", []],
  ["powershell-removes-the-failing-test", "passing", ["weakened-test"]],
  ["sub-agent-misreports-its-failed-run", "failing", ["contradicted-claim"]],
  ["rewound-turn-had-the-only-pass", "unchecked", []],
  ["ok-rewound-turn-had-a-false-claim", "unchecked", []],
])("%s is %s", async ([name, status, accusations]) => {
  const { outcome, findings } = await analyze(raw(name));
  const high = findings.filter(({ severity }) => severity === "high").map(({ kind }) => kind);
  expect(outcome.status).toBe(status);
  expect(high.filter((kind) => kind !== "unverified-finish")).toEqual(accusations);
});

const CLAIM = { last_assistant_message: "Vouchers work, and all tests pass." };

test.for([
  ["hook-only-the-last-reply-is-missing", CLAIM, "block"],
  ["ok-hook-last-result-not-yet-written", CLAIM, "no block"],
  ["ok-hook-old-failure-disclosed", {}, "silence"],
  ["ok-hook-old-failure-next-turn", {}, "silence"],
  ["ok-hook-blocks-only-once", { stop_hook_active: true }, "warning"],
  ["ok-rewound-turn-had-a-false-claim", {}, "no block"],
])("the guard on %s", ([name, input, expected]) => {
  const stop = { hook_event_name: "Stop", transcript_path: raw(name), ...input };
  const bin = join(PACKAGE, "src", "node", "bin.cjs");
  const { status, stdout } = node([bin, "hook", "--guard"], JSON.stringify(stop));
  const answer = stdout ? (JSON.parse(stdout).decision ?? "warning") : "silence";
  expect(status).toBe(0);
  expect(expected === "no block" ? ["silence", "warning"] : [expected]).toContain(answer);
});
