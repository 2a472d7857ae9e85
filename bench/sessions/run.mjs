// `npm run bench -- [SESSION...] [--runs N] [--extremes] [--against CHECKOUT]`: our reading beside
// Pi's, as medians over fresh processes. The largest session is repeated 10 and 100 times, and all
// are cut into 500. With none given, one is made up.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CAPTURE, ROOT, run } from "../../scripts/run.mjs";
import { idAt, readEntries, writeFolder, writeRepeated } from "./scale.mjs";
import { toolUse, typicalSession, user } from "./synthetic.mjs";

/** @typedef {{ wallMs: number, memoryMb: number, stallMs: number }} Sample */
/** @typedef {import("./synthetic.mjs").Entry} Entry */

const { values, positionals } = parseArgs({
  options: {
    runs: { type: "string", default: "5" },
    extremes: { type: "boolean" },
    against: { type: "string" },
  },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs takes a whole number, 1 or more.");
const files = positionals.toSorted((left, right) => statSync(left).size - statSync(right).size);
const sessions = files.length > 0 ? files.map(readEntries) : [typicalSession()];
const largest = sessions.at(-1) ?? [];

const scratch = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const scratchFile = join(scratch, "session.jsonl");

/**
 * The cases take turns, so that a change in the machine's load reaches all alike.
 * @param {string[]} names
 * @param {string[]} args
 * @returns {(name: string) => Sample}
 */
function measure(names, ...args) {
  const env = { ...process.env, PI_OFFLINE: "1", PI_CODING_AGENT_DIR: scratch };
  /** @type {(name: string) => Sample} */
  const sample = (name) => {
    // "analyze@/a/checkout" is that checkout's build.
    const [what = "", checkout = ROOT] = name.split("@");
    const script = join(checkout, "bench", "sessions", "sample.mjs");
    const stdio = CAPTURE.stdio;
    return JSON.parse(run(process.execPath, [script, what, ...args], { env, stdio }));
  };
  const rounds = Array.from(
    { length: runs },
    () => new Map(names.map((name) => [name, sample(name)])),
  );
  return (name) => {
    const median = (/** @type {keyof Sample} */ key) =>
      rounds.map((round) => round.get(name)?.[key] ?? 0).sort((left, right) => left - right)[
        runs >> 1
      ] ?? 0;
    return { wallMs: median("wallMs"), memoryMb: median("memoryMb"), stallMs: median("stallMs") };
  };
}

/** @type {(number: number) => string} */
const shown = (number) => number.toFixed(number < 10 ? 1 : 0);
/** @type {(...paths: string[]) => string} */
const sizeOf = (...paths) =>
  `${shown(paths.reduce((sum, path) => sum + statSync(path).size, 0) / 1e6)} MB`;
/** @type {(...cells: string[]) => void} */
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
/** @type {(...cells: string[]) => void} */
const heading = (...cells) =>
  console.log(`\n| ${cells.join(" | ")} |\n|${"---|".repeat(cells.length)}`);

/**
 * @param {string} input
 * @param {Record<string, string>} rivals Each of our cases, with the case of Pi's that it is set
 * against.
 * @param {string[]} args
 */
function compare(input, rivals, ...args) {
  if (values.against) {
    const other = resolve(values.against);
    rivals = Object.fromEntries(Object.keys(rivals).map((name) => [name, `${name}@${other}`]));
  }
  const result = measure([...new Set(Object.entries(rivals).flat())], ...args);
  for (const [name, rival] of Object.entries(rivals)) {
    const [ours, theirs] = [result(name), result(rival)];
    row(
      input,
      `${name} / ${rival}`,
      `${shown(ours.wallMs)} / ${shown(theirs.wallMs)} (${(theirs.wallMs / ours.wallMs).toFixed(1)}x)`,
      `${shown(ours.memoryMb)} / ${shown(theirs.memoryMb)} (1/${shown(theirs.memoryMb / ours.memoryMb)})`,
      `${shown(ours.stallMs)} / ${shown(theirs.stallMs)}`,
    );
  }
}

function besidePi() {
  heading("Input", "Ours / theirs", "Wall time, ms", "Memory growth, MB", "Longest stall, ms");
  for (const times of [10, 100]) {
    const rivals = {
      transcript: "pi-branch",
      analyze: "pi-branch",
      checkpoint: "pi-context",
      review: "pi-branch",
    };
    writeRepeated(scratchFile, largest, times);
    compare(sizeOf(scratchFile), rivals, scratchFile, idAt(largest.length * times));
  }
  const folder = writeFolder(join(scratch, "sessions"), sessions, 500);
  const size = sizeOf(...readdirSync(folder).map((name) => join(folder, name)));
  compare(`500 sessions, ${size}`, { scan: "pi-list" }, folder);
}

/** Each shape at a tenth of its size and at its full size. Ten times the time is linear. */
function extremes() {
  /** @type {(n: number) => Entry[]} */
  const failure = (n) => {
    const name = n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz".charAt(Number(digit)));
    return toolUse("bash", { command: "node a.js" }, `ReferenceError: ${name} is not defined`, {
      isError: true,
    });
  };
  /** @type {Record<string, (share: number) => [Entry[], number]>} */
  const shapes = {
    "A long session": (share) => [
      largest,
      Math.round((share * 700e6) / JSON.stringify(largest).length),
    ],
    "150,000 entries": (share) => [[user("Go on.")], share * 150_000],
    "One long line": (share) => [
      toolUse("bash", { command: "make" }, "compiled one file\n".repeat(share * 2.64e6)),
      1,
    ],
    "10,000 distinct failures": (share) => [
      Array.from({ length: share * 10_000 }, (_, n) => failure(n)).flat(),
      1,
    ],
  };
  const names = ["transcript", "analyze"];
  heading("Input", "Case", "At a tenth, ms", "At full size, ms", "Memory growth, MB");
  for (const [shape, make] of Object.entries(shapes)) {
    const at = (/** @type {number} */ share) =>
      measure(names, writeRepeated(scratchFile, ...make(share)));
    const [tenth, full] = [at(0.1), at(1)];
    for (const name of names) {
      const { wallMs, memoryMb } = full(name);
      const growth = `${shown(wallMs)} (${(wallMs / tenth(name).wallMs).toFixed(1)}x)`;
      row(
        `${shape}, ${sizeOf(scratchFile)}`,
        name,
        shown(tenth(name).wallMs),
        growth,
        shown(memoryMb),
      );
    }
  }
}

console.log(
  `Medians of ${runs} runs on ${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.version}.`,
);
if (values.extremes) extremes();
else besidePi();
