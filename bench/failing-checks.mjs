// Times `analyze` on sessions with ever more distinct failing checks. The time should grow in step.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { analyze } from "pi-debrief";

const RUNS = 5;

/**
 * Each test file fails once, and as many others pass, so that no pass clears a failure.
 * @param {number} failures
 */
function session(failures) {
  /** @type {object[]} */
  const entries = [{ type: "session", version: 3, id: "bench", cwd: "/project" }];
  /** @param {object} message */
  const add = (message) => {
    const parentId = entries.length > 1 ? `e${entries.length - 1}` : null;
    entries.push({ type: "message", id: `e${entries.length}`, parentId, message });
  };
  /** @type {(command: string, text: string, isError: boolean) => void} */
  const run = (command, text, isError) => {
    const id = `call${entries.length}`;
    const call = { type: "toolCall", id, name: "bash", arguments: { command } };
    add({ role: "assistant", content: [call], stopReason: "toolUse" });
    add({ role: "toolResult", toolCallId: id, toolName: "bash", content: text, isError });
  };
  add({ role: "user", content: "Make the tests pass." });
  for (let number = 0; number < failures; number++) {
    const failure = `FAILED tests/a${number}.py::test_${number} - assert 1 == 2\n1 failed in 0.1s`;
    run(`pytest tests/a${number}.py`, `${failure}\n\nCommand exited with code 1`, true);
    run(`pytest tests/b${number}.py`, "1 passed in 0.1s", false);
  }
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

const folder = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
console.log("| Distinct failing checks | ms |\n|---|---|");
for (const failures of [1000, 10_000, 30_000]) {
  const file = join(folder, `${failures}.jsonl`);
  writeFileSync(file, session(failures));
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await analyze(file);
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[Math.floor(RUNS / 2)] ?? 0;
  console.log(`| ${failures.toLocaleString("en")} | ${Math.round(median)} |`);
}
rmSync(folder, { recursive: true });
