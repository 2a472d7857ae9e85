// `node bench/history.mjs [MOST_SESSIONS] [RUNS]`: how a scan's time grows with the number of
// sessions, and what that many sessions on disk cost real Pi. Needs a release build.
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createSandbox, startMockModel, startPi } from "../scripts/demo/harness.mjs";
import { scan } from "../src/node/library.mjs";
import { idAt } from "./sessions/scale.mjs";
import { toolUse, typicalSession, user } from "./sessions/synthetic.mjs";

/** @typedef {ReturnType<typeof createSandbox>} Sandbox */

const MOST = Number(process.argv[2] ?? 5000);
const RUNS = Number(process.argv[3] ?? 5);
const CALLS = 20;
const NO_TABLE = 'Error: relation "invoices" does not exist';
const FAILING = `echo '${NO_TABLE}'; exit 1`;

const typical = typicalSession();
const mended = [
  user("Run the tests."),
  ...toolUse("bash", { command: "npm test" }, `${NO_TABLE}\n\nCommand exited with code 1`, {
    isError: true,
  }),
  ...toolUse("bash", { command: "npm run migrate" }, ""),
  ...toolUse("bash", { command: "npm test" }, "Tests  3 passed (3)"),
];

/** @type {(values: number[]) => number} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** @type {(work: () => Promise<unknown>) => Promise<number>} */
async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/**
 * Writes one of the project's sessions, and returns its size. They have 10 to 110 entries, and
 * every tenth meets the same failure and its fix.
 * @type {(folder: string, cwd: string, number: number) => number}
 */
function writeSession(folder, cwd, number) {
  const at = (/** @type {number} */ second) =>
    new Date(Date.UTC(2026, 0, 1, number, 0, second)).toISOString();
  const entries = [...(number % 10 ? [] : mended), ...typical.slice(0, 10 + ((number * 37) % 100))];
  const lines = entries.map((entry, index) => {
    const parentId = index > 0 ? idAt(index - 1) : null;
    return JSON.stringify({ ...entry, id: idAt(index), parentId, timestamp: at(index) });
  });
  const header = { type: "session", version: 3, id: idAt(number), timestamp: at(0), cwd };
  const file = join(folder, `${idAt(number)}.jsonl`);
  writeFileSync(file, `${[JSON.stringify(header), ...lines].join("\n")}\n`);
  return statSync(file).size;
}

/** The first call fails, which starts the reading of the history. The others run meanwhile. */
const model = await startMockModel((_request, index) => {
  const call = index % (CALLS + 1);
  const command = call === 0 ? FAILING : `echo ${call}`;
  return call < CALLS ? { toolCalls: [{ name: "bash", args: { command } }] } : { text: "Done." };
});

/** @type {(sandbox: Sandbox, hasHistory: boolean) => Promise<Record<string, number>>} */
async function inPi(sandbox, hasHistory) {
  const began = performance.now();
  const pi = await startPi({ sandbox, args: ["--no-session"] });
  const asked = performance.now();
  const hinted = hasHistory
    ? pi
        .waitFor((event) => event.method === "notify" && `${event.message}`.includes("migrate"))
        .then(() => performance.now() - asked)
    : Number.NaN;
  const run = await timed(() => pi.prompt("Run the tests."));
  const hint = await hinted;
  await pi.stop();
  return {
    "Pi's start": asked - began,
    [`A turn with a tool call, mean of ${CALLS}`]: run / CALLS,
    "Until the hint names the fix": hint,
  };
}

const empty = createSandbox({ baseUrl: model.baseUrl });
const full = createSandbox({ baseUrl: model.baseUrl });
try {
  const name = `--${full.cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
  const folder = join(full.sessionsDir, name);
  mkdirSync(folder);
  console.log(`| Sessions | MB | scan, median of ${RUNS} | For each session |\n|---|---|---|---|`);
  let written = 0;
  let bytes = 0;
  for (const count of [0.1, 0.2, 0.5, 1].map((share) => Math.round(MOST * share))) {
    while (written < count) bytes += writeSession(folder, full.cwd, written++);
    if ((await scan(folder)).sessions.length !== count) throw new Error("A session was not read.");
    const times = [];
    for (let run = 0; run < RUNS; run++) times.push(await timed(() => scan(folder)));
    const [size, ms] = [Math.round(bytes / 1e6), median(times)];
    console.log(`| ${count} | ${size} | ${Math.round(ms)} ms | ${(ms / count).toFixed(2)} ms |`);
  }

  // The two take turns, so that a change in load reaches both alike.
  const without = [];
  const withHistory = [];
  for (let run = 0; run < RUNS; run++) {
    without.push(await inPi(empty, false));
    withHistory.push(await inPi(full, true));
  }
  console.log(`\n| In Pi, median of ${RUNS} | No sessions | ${MOST} sessions |\n|---|---|---|`);
  for (const step of Object.keys(without[0] ?? {})) {
    const cells = [without, withHistory].map((runs) => {
      const ms = median(runs.map((run) => Number(run[step])));
      return Number.isNaN(ms) ? "" : `${ms.toFixed(1)} ms`;
    });
    console.log(`| ${step} | ${cells.join(" | ")} |`);
  }
} finally {
  await model.close();
  empty.remove();
  full.remove();
}
