// What snapshots add to a tool call in real Pi, in a git work tree of each given size.
//   node bench/in-pi/snapshots.mjs [FILES…]
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createSandbox, startMockModel, startPi } from "../../scripts/demo/harness.mjs";

/** @typedef {import("../../scripts/demo/harness.mjs").Reply} Reply */

const CALLS = 21;
const FILES_PER_FOLDER = 20;
/** A model never answers at once, and files that were just written cost more to check. */
const THINKING_MS = 100;

/** @type {(name: string, args: object) => Reply} */
const call = (name, args) => ({ toolCalls: [{ name, args }] });

/** @type {Record<string, (n: number) => Reply>} */
const TOOLS = {
  read: () => call("read", { path: "pkg0/mod0/file0.js" }),
  "bash, no change": () => call("bash", { command: "true" }),
  "bash, one file": (n) => call("bash", { command: `echo ${n} >> pkg0/mod0/file1.js` }),
  write: (n) => call("write", { path: `pkg0/mod0/new${n}.js`, content: `${Math.random()}` }),
};

/** @param {string} cwd @param {number} files */
function fill(cwd, files) {
  for (let n = 0; n < files; n++) {
    const number = Math.floor(n / FILES_PER_FOLDER);
    const folder = join(cwd, `pkg${Math.floor(number / FILES_PER_FOLDER)}`, `mod${number}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${n}.js`), `export const value${n} = ${n};\n`.repeat(100));
  }
  for (const args of [["init"], ["add", "-A"]]) execFileSync("git", args, { cwd, stdio: "ignore" });
}

/** @type {() => Promise<Reply>} */
let nextReply;
const model = await startMockModel(() => nextReply());

/**
 * For each tool, the median time from the model's reply to its next request.
 * @param {ReturnType<typeof createSandbox>} sandbox
 * @param {string[]} args
 */
async function measure(sandbox, args) {
  const pi = await startPi({ sandbox, args });
  const medians = [];
  for (const reply of Object.values(TOOLS)) {
    /** @type {number[]} */
    const times = [];
    let repliedAt = 0;
    nextReply = async () => {
      if (repliedAt) times.push(performance.now() - repliedAt);
      await sleep(THINKING_MS);
      repliedAt = performance.now();
      return times.length < CALLS ? reply(times.length) : { text: "done" };
    };
    await pi.prompt("go");
    medians.push(times.sort((a, b) => a - b)[Math.floor(CALLS / 2)] ?? 0);
  }
  await pi.stop();
  return medians;
}

console.log("| Files | Tool call | Snapshots off | On | Added |\n|---|---|---|---|---|");
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [5000, 50_000];
for (const files of sizes) {
  const sandbox = createSandbox({ baseUrl: model.baseUrl });
  fill(sandbox.cwd, files);
  const without = await measure(sandbox, ["--reset-no-snapshots"]);
  const withThem = await measure(sandbox, []);
  sandbox.remove();
  for (const [index, tool] of Object.keys(TOOLS).entries()) {
    const [off = 0, on = 0] = [without[index], withThem[index]];
    const cells = [off, on, on - off].map((ms) => `${Math.round(ms)} ms`);
    console.log(`| ${files.toLocaleString("en")} | ${tool} | ${cells.join(" | ")} |`);
  }
}
await model.close();
