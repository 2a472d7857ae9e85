// A full `scan` of a folder of Claude Code's and Codex's sessions, beside ccusage on the same files.
//
//   node bench/scan.mjs FOLDER [--ccusage PROGRAM] [--runs N]
//
// The files are copied, and unpacked if they are gzipped, to where each agent keeps its own.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { scan } from "pi-debrief";
import { createSandbox } from "../scripts/demo/harness.mjs";
import { BIN } from "../scripts/run.mjs";
import { printMedians } from "./stopwatch.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { ccusage: { type: "string" }, runs: { type: "string", default: "11" } },
});
const [source] = positionals;
if (!source) throw new Error("Name a folder of sessions of Claude Code and Codex.");

const { root, env, remove } = createSandbox({ baseUrl: "" });
process.on("exit", remove);
const sessions = (await scan(source)).sessions.filter(({ agent }) => agent !== "pi");
let bytes = 0;
for (const { agent, path } of sessions) {
  const folder = join(root, agent === "codex" ? ".codex/sessions" : ".claude/projects/bench");
  const text = path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, basename(path, ".gz")), text);
  bytes += text.length;
}

/** @type {(program: string, ...args: string[]) => string} */
const run = (program, ...args) =>
  execFileSync(program, args, { env, encoding: "utf8", maxBuffer: 1e9 });
const ours = () => run(process.execPath, BIN, "scan", "--all", "--json");
if (JSON.parse(ours()).sessions.length !== sessions.length) throw new Error("A session was lost.");

const { ccusage } = values;
console.log(`${sessions.length} sessions, ${Math.round(bytes / 1e6)} MB.`);
if (ccusage) console.log(run(ccusage, "--version").trim());
const [own = 0, theirs] = await printMedians(Number(values.runs), async (time) => {
  await time("pi-debrief scan --all --json", ours);
  if (ccusage)
    await time("ccusage session --json --offline", () =>
      run(ccusage, "session", "--json", "--offline"),
    );
});
if (theirs) console.log(`\nccusage takes ${(theirs / own).toFixed(2)} times as long.`);
