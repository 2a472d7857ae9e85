// What snapshots add to a tool call in real Pi, and what one costs a new process, in a git work
// tree of each given size. `--against` also runs another checkout, in turn with this one.
//   node bench/in-pi/snapshots.mjs [--against FOLDER] [FILES…]
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createSandbox, startMockModel, startPi } from "../../scripts/demo/harness.mjs";
import { fill } from "../repository.mjs";

/** @typedef {import("../../scripts/demo/harness.mjs").Reply} Reply */

const ROUNDS = 3;
const CALLS = 7;
/** A model never answers at once, and files that were just written cost more to check. */
const THINKING_MS = 100;
const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

/** @type {(command: string) => { name: string, args: object }} */
const bash = (command) => ({ name: "bash", args: { command } });
/** @type {(name: string) => { name: string, args: object }} */
const write = (name) => ({
  name: "write",
  args: { path: `pkg0/mod0/${name}.js`, content: `${Math.random()}` },
});

/** @type {Record<string, (n: number) => NonNullable<Reply["toolCalls"]>>} */
const TOOLS = {
  "`bash` that cannot write": () => [bash("true")],
  "`bash` that could, but does not": () => [bash("make --version")],
  "`bash` that changes one file": (n) => [bash(`echo ${n} >> pkg0/mod0/file1.js`)],
  "`write`": (n) => [write(`new${n}`)],
  "two `write` and one `bash` at once": () => [write("a"), write("b"), bash("make --version")],
};

/** As a hook would: it loads the addon, makes one call of the recorder, and ends. */
const HOOK = `const [loader, options, method, argument] = process.argv.slice(1);
const recorder = new (require(loader).loadAddon().WorkspaceRecorder)(JSON.parse(options));
recorder[method](JSON.parse(argument)).then(({ Err }) => { if (Err) throw Error(Err.why); });`;

/** @param {number[]} times */
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0;

/**
 * "12 (10 to 15)": the median of the rounds, and how far they lie apart.
 * @param {number[]} rounds
 */
function summary(rounds) {
  const [middle, least, most] = [median(rounds), Math.min(...rounds), Math.max(...rounds)];
  return `${Math.round(middle)} (${Math.round(least)} to ${Math.round(most)})`;
}

/** @type {() => Promise<Reply>} */
let nextReply;
const model = await startMockModel(() => nextReply());

/**
 * The median time from the model's reply to its next request.
 * @param {Awaited<ReturnType<typeof startPi>>} pi
 * @param {(typeof TOOLS)[string]} calls
 */
async function timeTurns(pi, calls) {
  /** @type {number[]} */
  const times = [];
  let repliedAt = 0;
  nextReply = async () => {
    if (repliedAt) times.push(performance.now() - repliedAt);
    await sleep(THINKING_MS);
    repliedAt = performance.now();
    return times.length <= CALLS ? { toolCalls: calls(times.length) } : { text: "done" };
  };
  await pi.prompt("go");
  // The first call can wait for the snapshot that the request began.
  return median(times.slice(1));
}

/** @param {string} cwd @param {string[]} packages */
async function inPi(cwd, packages) {
  const setups = [
    { args: ["--reset-no-snapshots"] },
    ...packages.map((it) => ({ extensions: [it] })),
  ];
  const started = [];
  for (const setup of setups) {
    const sandbox = createSandbox({ baseUrl: model.baseUrl });
    const pi = await startPi({ sandbox: { ...sandbox, cwd }, ...setup });
    await timeTurns(pi, () => [write("first")]);
    started.push({ sandbox, pi });
  }
  for (const [name, calls] of Object.entries(TOOLS)) {
    /** @type {number[][]} */
    const added = packages.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      const times = [];
      for (const { pi } of started) times.push(await timeTurns(pi, calls));
      const [off = 0, ...on] = times;
      for (const [index, time] of on.entries()) added[index]?.push(time - off);
    }
    console.log(`| In Pi: ${name} | ${added.map(summary).join(" | ")} |`);
  }
  for (const { sandbox, pi } of started) {
    await pi.stop();
    sandbox.remove();
  }
}

/** @param {string} cwd */
async function inNewProcesses(cwd) {
  const own = join(cwd, "..", "agent");
  const folders = { cwd, stores: join(own, "snapshots") };
  const options = {
    folders,
    sessionId: "bench",
    agentFolder: own,
    sessionFolder: own,
    stays: false,
  };
  /** @param {string[]} args */
  const time = (...args) => {
    const start = performance.now();
    execFileSync(process.execPath, ["-e", ...args]);
    return performance.now() - start;
  };
  /** @param {string} method @param {object} argument */
  const hook = (method, argument) =>
    time(
      HOOK,
      join(PACKAGE, "src/node/load.cjs"),
      JSON.stringify(options),
      method,
      JSON.stringify(argument),
    );

  hook("beginRequest", {});
  /** @type {[number[], number[]]} */
  const [before, after] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    /** @type {[number[], number[], number[]]} */
    const [node, begins, ends] = [[], [], []];
    for (let n = 0; n < CALLS; n++) {
      await sleep(THINKING_MS);
      node.push(time("0"));
      begins.push(hook("begin", { id: "1", tool: "bash", command: "make" }));
      appendFileSync(join(cwd, "pkg0/mod0/file2.js"), `${n}\n`);
      ends.push(hook("end", { id: "1", ran: true }));
    }
    before.push(median(begins) - median(node));
    after.push(median(ends) - median(node));
  }
  console.log(`| New process: the snapshot before a command | ${summary(before)} |`);
  console.log(`| New process: the one after it, with one file changed | ${summary(after)} |`);
}

const { values, positionals } = parseArgs({
  options: { against: { type: "string" } },
  allowPositionals: true,
});
const packages = [PACKAGE, ...(values.against ? [resolve(values.against)] : [])];
for (const files of positionals.length > 0 ? positionals.map(Number) : [5000, 50_000]) {
  const sandbox = createSandbox({ baseUrl: model.baseUrl });
  fill(sandbox.cwd, files);
  const columns = ["This checkout", ...packages.slice(1)];
  console.log(`\n| Added ms at ${files.toLocaleString("en")} files | ${columns.join(" | ")} |`);
  console.log(`|---|${columns.map(() => "---|").join("")}`);
  await inPi(sandbox.cwd, packages);
  await inNewProcesses(sandbox.cwd);
  console.log(`Load average: ${loadavg()[0]?.toFixed(1)}`);
  sandbox.remove();
}
await model.close();
