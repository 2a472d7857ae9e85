// `node bench/verify.mjs`: what `pi-debrief verify` adds to the checks' own time, on a project of
// 5,000 files with 200 MB of dependencies.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BIN, CAPTURE, run } from "../scripts/run.mjs";

const RUNS = 7;
const [FILES, FILE_BYTES] = [5000, 4000];
const [DEPENDENCY_FILES, DEPENDENCY_BYTES] = [20_000, 10_000];
/** It notes when it starts and ends, and passes if `total.js` is as it was committed. */
const CHECK = `const { appendFileSync } = require("node:fs");
const note = (time) => appendFileSync(process.env.TIMES, time + "\\n");
note(performance.timeOrigin);
process.exitCode = require("./total.js") === 2 ? 0 : 1;
note(Date.now());
`;

const scratch = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const [cwd, TIMES] = [join(scratch, "project"), join(scratch, "times")];
const env = { ...process.env, HOME: scratch, PI_CODING_AGENT_DIR: join(scratch, "agent"), TIMES };

/** @type {(path: string, text: string) => void} */
function write(path, text) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), text);
}

/** @type {(root: string, files: number, bytes: number) => void} */
function fill(root, files, bytes) {
  for (let n = 0; n < files; n++) {
    write(`${root}/p${n % (files / 10)}/f${n}.js`, randomBytes(bytes / 2).toString("hex"));
  }
}

/** Gives when it began, when each run of the check began and ended, and when it ended. */
function verify(/** @type {number} */ exitCode) {
  writeFileSync(TIMES, "");
  const args = [BIN, "verify", "--base", "HEAD", "--check", "node check.js", "--json"];
  const began = Date.now();
  const { status, stdout } = spawnSync(process.execPath, args, { cwd, env, encoding: "utf8" });
  const ended = Date.now();
  if (status !== exitCode || stdout.includes("Cannot tell")) throw new Error(`Got ${stdout}`);
  const times = readFileSync(TIMES, "utf8").trim().split("\n").map(Number);
  return { began, times, ended, ownMs: Number(JSON.parse(stdout).checks[0].durationMs) };
}

fill("src", FILES, FILE_BYTES);
fill("node_modules", DEPENDENCY_FILES, DEPENDENCY_BYTES);
write(".gitignore", "node_modules/\n");
write("check.js", CHECK);
write("total.js", "module.exports = 2;\n");
const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
for (const args of [
  ["init", "-q"],
  ["add", "--all"],
  [...identity, "commit", "-qm", "Start"],
]) {
  run("git", args, { ...CAPTURE, cwd, env });
}

/** @type {Record<"passing" | "preparing" | "failing", number[]>} */
const samples = { passing: [], preparing: [], failing: [] };
for (let done = 0; done < RUNS; done++) {
  write("total.js", "module.exports = 1 + 1;\n");
  const passed = verify(0);
  samples.passing.push(passed.ended - passed.began - passed.ownMs);
  write("total.js", "module.exports = 3;\n");
  const { began, times, ended } = verify(3);
  const [, firstEnd = 0, oldStart = 0] = times;
  samples.preparing.push(oldStart - firstEnd);
  samples.failing.push(ended - began);
}

/** @type {(step: string, times: number[], goal: string) => void} */
function printRow(step, times, goal) {
  const median = times.toSorted((left, right) => left - right)[RUNS >> 1] ?? 0;
  const slowest = Math.max(...times);
  console.log(`| ${step} | ${Math.round(median)} ms | ${Math.round(slowest)} ms | ${goal} |`);
}
console.log(`| Step | Median of ${RUNS} | Slowest | Goal |\n|---|---|---|---|`);
printRow("Beyond the check's own time, when it passes", samples.passing, "300 ms");
printRow("Preparing the old code", samples.preparing, "3,000 ms");
printRow("A whole run with a new failure, with removing the copy", samples.failing, "");
