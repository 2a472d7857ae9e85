// `node bench/in-pi/run.mjs [SESSION]`: what the extension costs real Pi. With no session, one is
// made up.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  createSandbox,
  PI_VERSIONS,
  startMockModel,
  startPi,
} from "../../scripts/demo/harness.mjs";
import { ROOT } from "../../scripts/run.mjs";
import { loadAddon } from "../../src/node/load.cjs";
import { readEntries, writeRepeated } from "../sessions/scale.mjs";
import { typicalSession } from "../sessions/synthetic.mjs";

/** @typedef {import("../sessions/synthetic.mjs").Entry} Entry */
/** @typedef {Awaited<ReturnType<typeof startPi>>} Pi */

const PROCESSES = 7;
const TURNS = 40;
const METER = fileURLToPath(new URL("meter.ts", import.meta.url));
const typical = typicalSession();
const given = process.argv[2] ? readEntries(process.argv[2]) : typical;

/**
 * An ordinary result: 40 lines of a build's output, and an error that has not been seen before.
 * @param {number} n
 */
const buildOutput = (n) =>
  `${"Compiling one more module\n".repeat(40)}a.ts(8,3): error TS2304: Cannot find 'rate${n}'.`;

const model = await startMockModel((_request, index) => {
  const command = `echo "${buildOutput(index)}"; exit 2`;
  return index % (TURNS + 1) < TURNS
    ? { toolCalls: [{ name: "bash", args: { command } }] }
    : { text: "Done." };
});

/**
 * Opens `entries`, `times` over, in a new Pi. Gives the meter's figures, and what Pi wrote to
 * stderr.
 * @param {{ version: string, entries?: Entry[], times?: number, extensions?: string[], args?:
 * string[], env?: object }} options
 * @param {(pi: Pi) => Promise<unknown>} work
 */
async function inPi(
  { version, entries = [], times = 1, extensions = [METER], args = [], env },
  work,
) {
  const sandbox = createSandbox({
    baseUrl: model.baseUrl,
    settings: { compaction: { enabled: false } },
    env,
  });
  const file = writeRepeated(join(sandbox.cwd, "session.jsonl"), entries, times);
  // Pi works in the folder that the header names.
  sandbox.write(
    "session.jsonl",
    readFileSync(file, "utf8").replace('"/project"', JSON.stringify(sandbox.cwd)),
  );
  // What any first extension costs is Pi's own loader.
  const first = sandbox.write("empty.ts", "export default function () {}");
  const pi = await startPi({
    sandbox,
    version,
    args: ["--session", file, ...args],
    extensions: [first, ...extensions],
  });
  await work(pi);
  const { stderr } = await pi.stop();
  sandbox.remove();
  /** @type {number[]} */
  const busy = pi
    .notices()
    .flatMap((text) => (text.startsWith("{") ? [JSON.parse(text).active] : []));
  return { busy, stderr };
}

/** @type {Record<string, Record<string, string>>} */
const table = {};
/** @type {(name: string, version: string, values: (number | undefined)[]) => void} */
function record(name, version, values) {
  const sorted = values.map(Number).sort((left, right) => left - right);
  if (sorted.length === 0 || sorted.some(Number.isNaN))
    throw new Error(`Pi ${version} gave no figure for: ${name}`);
  const shown = [sorted[sorted.length >> 1], sorted.at(-1)].map((value) =>
    Number(value?.toPrecision(3)),
  );
  table[name] = { ...table[name], [version]: `${shown[0]} (${shown[1]})` };
}

/** @type {<Result>(sample: () => Promise<Result>) => Promise<Result[]>} */
async function repeated(sample) {
  const results = [];
  for (let run = 0; run < PROCESSES; run++) results.push(await sample());
  return results;
}

/** By Pi's own timings. @param {string} version */
async function start(version) {
  const ours = /index\.ts (?:module import|factory): (\d+)ms/g;
  const cached = { "Start, the first after an install": "false", Start: "true" };
  for (const [name, JITI_FS_CACHE] of Object.entries(cached)) {
    const runs = await repeated(() =>
      inPi({ version, extensions: [ROOT], env: { PI_TIMING: "1", JITI_FS_CACHE } }, async () => {}),
    );
    const total = (/** @type {string} */ text) =>
      [...text.matchAll(ours)].reduce((sum, [, ms]) => sum + Number(ms), 0);
    record(
      name,
      version,
      runs.map(({ stderr }) => total(stderr) || undefined),
    );
  }
}

/** @param {string} version */
async function checkpoint(version) {
  const runs = await repeated(() =>
    inPi({ version, entries: given, args: ["--model", "meter/m"] }, async (pi) => {
      for (let round = 0; round < 2; round++) await pi.send("compact").catch(() => {});
    }),
  );
  for (const [round, name] of ["the first, which loads the addon", "a later one"].entries()) {
    const values = runs.map(({ busy }) => busy[round]);
    record(`Planning a checkpoint, ${name}`, version, values);
  }
}

/** @param {string} version */
async function hint(version) {
  for (const [entries, times] of /** @type {const} */ ([
    [100, 1],
    [1000, 10],
  ])) {
    const padded = typical.concat(typical).slice(0, entries);
    const { busy } = await inPi({ version, entries: padded, times }, (pi) =>
      pi.prompt("Build it."),
    );
    // The first result loads the addon.
    record(`The hint for one result, at ${entries * times} entries`, version, busy.slice(1));
  }
}

/** @param {string} version */
async function reset(version) {
  /** @type {number[][]} */
  const runs = [];
  const measure = async (/** @type {Pi} */ pi) => {
    const began = performance.now();
    const until = (/** @type {Parameters<Pi["waitFor"]>[0]} */ match) =>
      pi.waitFor(match).then(() => performance.now() - began);
    const editor = until((event) => event.method === "set_editor_text");
    const card = until(
      (event) => event.method === "notify" && Boolean(event.message?.includes("Last check")),
    );
    await pi.command("/reset-context");
    runs.push(await Promise.all([editor, card]));
  };
  await repeated(() => inPi({ version, entries: typical, times: 10, extensions: [ROOT] }, measure));
  for (const [index, name] of ["the editor's text", "the card"].entries()) {
    const values = runs.map((run) => run[index]);
    record(`Resetting ten times the made-up session, until ${name}`, version, values);
  }
}

/** The rules alone, when they have already seen many distinct failures. */
function watch() {
  const rules = new (loadAddon().StuckWatch)();
  const times = Array.from({ length: 10_000 }, (_, turn) => {
    const result = {
      turn,
      tool: "bash",
      input: '{"command":"make"}',
      output: buildOutput(turn),
      isError: true,
    };
    const began = performance.now();
    rules.observe(result);
    return performance.now() - began;
  });
  for (const seen of [100, 10_000])
    record(`The hint's rules, after ${seen} failures`, "any", times.slice(seen - 50, seen));
}

for (const version of PI_VERSIONS)
  for (const measure of [start, checkpoint, hint, reset]) await measure(version);
watch();
await model.close();
console.log(
  `Milliseconds, by version of Pi: the median of ${PROCESSES} processes or of the results, and the worst.`,
);
console.table(table);
