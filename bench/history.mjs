// `node bench/history.mjs [MOST_SESSIONS] [RUNS]`: how a scan's time grows with the number of
// sessions, and what that many sessions on disk cost real Pi. Needs a release build.
import { createSandbox, startMockModel, startPi } from "../scripts/demo/harness.mjs";
import { scan } from "../src/node/library.mjs";
import { NO_TABLE, sessionFolder, writeSession } from "./sessions/project.mjs";

/** @typedef {ReturnType<typeof createSandbox>} Sandbox */

const MOST = Number(process.argv[2] ?? 5000);
const RUNS = Number(process.argv[3] ?? 5);
const CALLS = 20;
const FAILING = `node -e 'console.log(${JSON.stringify(NO_TABLE)}); process.exit(1)'`;

/** @type {(values: number[]) => number} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** @type {(work: () => Promise<unknown>) => Promise<number>} */
async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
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
  const folder = sessionFolder(full);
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
