// `node bench/hooks.mjs [FILES]`: what the plugin's hooks add to one tool call of Claude Code or
// Codex. It runs the commands of hooks/hooks.json through a shell, as those agents do.
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fail, ROOT, run } from "../scripts/run.mjs";
import { fill } from "./repository.mjs";
import { printMedians } from "./stopwatch.mjs";

const RUNS = 21;
const TARGET_MS = 200;
/** A model never answers at once, and files that were just written cost more to check. */
const THINKING_MS = 100;
const files = Number(process.argv[2] ?? 5000);

const home = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
process.on("exit", () => rmSync(home, { recursive: true }));
const cwd = join(home, "project");
const file = join(cwd, "pkg0", "mod0", "file1.js");
mkdirSync(cwd);
fill(cwd, files);

/** @type {Record<string, { matcher?: string, hooks: { command: string }[] }[]>} */
const HOOKS = JSON.parse(readFileSync(join(ROOT, "hooks", "hooks.json"), "utf8")).hooks;
const session = {
  session_id: "bench",
  transcript_path: join(home, ".claude", "projects", "project", "bench.jsonl"),
  cwd,
};

/** @param {string} event @param {{ tool_name?: string }} [call] */
function fire(event, call = {}) {
  for (const { matcher, hooks } of HOOKS[event] ?? []) {
    if (call.tool_name && !new RegExp(matcher ?? "").test(call.tool_name)) continue;
    for (const { command } of hooks) {
      run("sh", ["-c", command], {
        cwd,
        env: { PATH: process.env.PATH, HOME: home, CLAUDE_PLUGIN_ROOT: ROOT },
        input: JSON.stringify({ ...session, ...call, hook_event_name: event }),
        stdio: ["pipe", "inherit", "inherit"],
      });
    }
  }
}

/** The step's name, the tool, its input, and whether it changes a file. */
const CALLS = /** @type {const} */ ([
  ["`Read`", "Read", { file_path: file }, false],
  ["A command that cannot write", "Bash", { command: "cat pkg0/mod0/file1.js" }, false],
  ["A command that could, but changes nothing", "Bash", { command: "make" }, false],
  ["A command that changes one file", "Bash", { command: "make" }, true],
  ["`Edit`", "Edit", { file_path: file }, true],
]);

fire("SessionStart");
fire("UserPromptSubmit");
console.log(`Both hooks of one call, at ${files} files.`);
let calls = 0;
const medians = await printMedians(RUNS, async (time) => {
  for (const [step, tool_name, tool_input, writes] of CALLS) {
    const call = { tool_name, tool_input, tool_use_id: `call${calls++}` };
    await sleep(THINKING_MS);
    await time(step, () => {
      fire("PreToolUse", call);
      if (writes) appendFileSync(file, `// ${calls}\n`);
      fire("PostToolUse", call);
    });
  }
});

// A hook that fails also exits with 0, and would look fast.
const records = readFileSync(join(home, ".pi/agent/debrief/records/bench.jsonl"), "utf8");
const recorded = records.split("\n").filter((line) => line.includes("file1.js")).length;
if (recorded !== 2 * RUNS) fail(`The hooks recorded ${recorded} of ${2 * RUNS} changes.`);
console.log(
  `\nThe slowest kind adds ${Math.round(Math.max(...medians))} ms. The target is ${TARGET_MS}.`,
);
