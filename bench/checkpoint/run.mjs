// Measures how long planning a checkpoint keeps real Pi's main thread busy: `node bench/checkpoint/run.mjs SESSION`.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createSandbox, PI_VERSIONS, startPi } from "../../scripts/demo/harness.mjs";

/** @typedef {{active: number, idle: number}} Sample */

const PROCESSES = 7;
const METER = fileURLToPath(new URL("meter.ts", import.meta.url));

const [file] = process.argv.slice(2);
if (!file) throw new Error("Usage: node bench/checkpoint/run.mjs SESSION.jsonl");
const [header = "", ...lines] = readFileSync(file, "utf8").split("\n");

/**
 * Two compactions in a new process: the first also loads the addon.
 * @param {string} version
 * @returns {Promise<Sample[]>}
 */
async function sample(version) {
  const sandbox = createSandbox({ baseUrl: "http://127.0.0.1" });
  // Pi rewrites what it opens, and works in the folder that the header names.
  const moved = JSON.stringify({ ...JSON.parse(header), cwd: sandbox.cwd });
  const args = ["--session", sandbox.write("../copy.jsonl", [moved, ...lines].join("\n")), "--model", "meter/m"];
  const pi = await startPi({ sandbox, version, args, extensions: [METER] });
  for (let round = 0; round < 2; round++) await pi.send("compact").catch(() => {});
  await pi.stop();
  sandbox.remove();
  return pi.notices().flatMap((text) => (text.startsWith("{") ? [JSON.parse(text)] : []));
}

/** @param {number[]} values */
function spread(values) {
  const sorted = values.toSorted((left, right) => left - right);
  return `${sorted[sorted.length >> 1]?.toFixed(1)} (${sorted.at(-1)?.toFixed(1)})`;
}

console.log(`Milliseconds: the median of ${PROCESSES} processes, and the worst in brackets.`);
const rows = [];
for (const version of PI_VERSIONS) {
  const runs = [];
  for (let run = 0; run < PROCESSES; run++) runs.push(await sample(version));
  for (const [round, checkpoint] of ["first", "second"].entries()) {
    const samples = runs.flatMap((samples) => samples[round] ?? []);
    if (samples.length < PROCESSES) throw new Error(`Pi ${version} planned no checkpoint. Is the session too short?`);
    const busy = spread(samples.map(({ active }) => active));
    const wall = spread(samples.map(({ active, idle }) => active + idle));
    rows.push({ Pi: version, checkpoint, "main thread busy": busy, "until the request": wall });
  }
}
console.table(rows);
