// `scan` over 500 sessions of Claude Code and Codex, beside ccusage, and the Stop hook on 5 MB.
//
//   node bench/agents.mjs FILE... [--ccusage PROGRAM] [--runs N]
//
// The files are repeated, each copy with ids of its own. Peak memory needs GNU time.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { analyze } from "pi-debrief";
import { ROOT } from "../scripts/run.mjs";

const SESSIONS = 500;
const FOLDER_BYTES = 250e6;
const HOOK_BYTES = 5e6;
const OURS = [process.execPath, join(ROOT, "src", "node", "bin.cjs")];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { ccusage: { type: "string" }, runs: { type: "string", default: "11" } },
});
if (positionals.length === 0) throw new Error("Name some sessions of Claude Code and Codex.");
const home = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
const env = {
  PATH: process.env.PATH,
  HOME: home,
  CLAUDE_CONFIG_DIR: join(home, "claude"),
  CODEX_HOME: join(home, "codex"),
};

/** The text with ids and times that no other copy has. @param {string} text @param {number} copy */
function copyOf(text, copy) {
  const ids = text
    .replaceAll(/"(msg_|req_|toolu_|call_)/g, `"$1${copy}`)
    .replaceAll(/"uuid":"/g, `"uuid":"${copy}`);
  return ids.replaceAll(
    /"timestamp":"([^"]+)"/g,
    (_, at) => `"timestamp":"${new Date(Date.parse(at) + copy * 3_600_001).toISOString()}"`,
  );
}

/** @param {string} path @param {string} text @param {number} bytes @param {number} first */
function writeRepeated(path, text, bytes, first) {
  let whole = "";
  for (let copy = first; whole.length === 0 || whole.length + text.length / 2 < bytes; copy++)
    whole += copyOf(text, copy);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, whole);
  return statSync(path).size;
}

/** @param {string[]} command @param {string} input */
function measure(command, input) {
  const began = performance.now();
  const run = spawnSync("/usr/bin/time", ["-f", "%M", ...command], { env, input, maxBuffer: 1e9 });
  const ms = performance.now() - began;
  if (run.status !== 0) throw new Error(`${command.join(" ")} failed: ${run.error ?? run.stderr}`);
  return { ms, mb: Number(`${run.stderr}`.trim().split("\n").at(-1)) / 1024 };
}

/** @param {number[]} numbers */
const median = (numbers) => Math.round(numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? 0);

try {
  const sources = [];
  for (const file of positionals) {
    const { agent, id = "" } = (await analyze(file)).session;
    sources.push({ agent, id, text: `${readFileSync(file, "utf8").trimEnd()}\n` });
  }
  let bytes = 0;
  for (let made = 0; made < SESSIONS; made++) {
    const { agent, id, text } = sources[made % sources.length] ?? { agent: "", id: "", text: "" };
    const own = randomUUID();
    const path =
      agent === "codex"
        ? join(env.CODEX_HOME, "sessions", `rollout-${own}.jsonl`)
        : join(env.CLAUDE_CONFIG_DIR, "projects", "bench", `${own}.jsonl`);
    bytes += writeRepeated(
      path,
      text.replaceAll(id, own),
      (FOLDER_BYTES / SESSIONS) * 1.1,
      made * 10,
    );
  }
  const folder = `${SESSIONS} sessions, ${Math.round(bytes / 1e6)} MB`;
  const cases = [
    {
      name: `scan, ${folder}`,
      command: [...OURS, "scan", "--all", "--json"],
      input: "",
    },
  ];
  if (values.ccusage)
    cases.push({
      name: "ccusage, the same",
      command: [values.ccusage, "session", "--json", "--offline"],
      input: "",
    });
  for (const agent of new Set(sources.map((source) => source.agent))) {
    const text = sources
      .filter((source) => source.agent === agent)
      .map((source) => source.text)
      .join("");
    const path = join(home, `${agent}.jsonl`);
    const size = (writeRepeated(path, text, HOOK_BYTES * 1.1, 0) / 1e6).toFixed(1);
    cases.push({
      name: `hook, ${agent}, ${size} MB`,
      command: [...OURS, "hook"],
      input: JSON.stringify({ transcript_path: path }),
    });
  }

  // The cases take turns, so that a change in load reaches all alike.
  const rounds = Array.from({ length: Number(values.runs) }, () =>
    cases.map(({ command, input }) => measure(command, input)),
  );
  console.log(`| Case | Median of ${values.runs}, ms | Peak memory, MB |\n|---|---|---|`);
  for (const [index, { name }] of cases.entries()) {
    const samples = rounds.flatMap((round) => round[index] ?? []);
    console.log(
      `| ${name} | ${median(samples.map(({ ms }) => ms))} | ${median(samples.map(({ mb }) => mb))} |`,
    );
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
