// Public sessions of Claude Code and Codex. These tests run only where they lie beside the project.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { analyze, transcript } from "pi-debrief";
import { beforeEach, expect, test } from "vitest";
import { PACKAGE } from "../support/sandbox.mjs";

const SESSIONS = join(PACKAGE, "..", "shared", "other-agents");

beforeEach(({ skip }) => skip(!existsSync(SESSIONS), "../shared/other-agents is absent"));

// The tokens are ccusage's: input, output, cache read and cache write. Two files end on open calls.
test.each([
  ["claude-code-2.1.62-many-errors", 1, 0, [17, 2070, 554588, 44142]],
  ["claude-code-2.1.108-subagents", 4, 0, [45, 11716, 1715926, 74445]],
  ["claude-code-2.1.119-errors-interrupt", 10, 0, [1180, 35843, 2348171, 234182]],
  ["claude-code-2.1.129-interrupt", 2, 0, [20, 10361, 545559, 71214]],
  ["claude-code-2.1.179-subagents-interrupt", 3, 0, [7836, 26933, 1995725, 127155]],
  ["claude-code-2.1.199-subagents", 1, 1, [40956, 27922, 2267388, 166935]],
  ["codex-0.118.0-patch", 2, 0, [40437, 6425, 413824, 0]],
  ["codex-0.120.0-aborts", 3, 0, [114397, 7586, 970112, 0]],
  ["codex-0.125.0-patches-aborts", 4, 0, [48090, 3765, 235648, 0]],
  ["codex-0.139.0-failed-commands", 1, 0, [72622, 4721, 351232, 0]],
  ["codex-0.140.0-failed-commands", 2, 2, [36058, 2958, 230656, 0]],
  ["codex-0.142.2-failed-commands", 6, 0, [238531, 15834, 2806144, 0]],
])("%s is read whole, with no high finding", async (name, requests, openCalls, tokens) => {
  const file = join(SESSIONS, `${name}.jsonl`);
  const { totals, damage, failures, findings } = await analyze(file);
  expect([totals.userMessages, totals.toolCalls - totals.toolResults, damage]).toEqual([
    requests,
    openCalls,
    [],
  ]);
  expect(Object.values(totals.tokens)).toEqual(tokens);
  expect(failures.filter(({ tool }) => tool === "")).toEqual([]);
  expect(findings.filter(({ severity }) => severity === "high")).toEqual([]);
  expect((await transcript(file)).text).not.toMatch(/^\[#.* user: (<|# AGENTS|\[Request)/m);
});
