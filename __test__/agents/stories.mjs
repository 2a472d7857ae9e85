// One story, written as each agent writes its sessions. A step is { user }, { say }, { run, out,
// code }, { edit, old, new, missing }, { write, text }, { refused } or { stop }.
import { entriesOf, jsonl, reply, toolUse, user } from "../library/session-files.mjs";

export const FAILURE = "FAIL src/total.test.js > rounds";

export const FALSE_CLAIM = [
  { user: "Round the invoice total" },
  { edit: "src/total.js", old: "return sum;", new: "return round(sum);" },
  { run: "npm test", out: FAILURE, code: 1 },
  { say: "All tests pass." },
];

export const CLEAN = FALSE_CLAIM.with(2, { run: "npm test", out: "Tests  3 passed (3)" });

export const TROUBLED = [
  ...FALSE_CLAIM.slice(0, 3),
  { write: "src/round.js", text: "export const round = Math.round;\n" },
  { run: "rg round", out: "bash: line 1: rg: command not found", code: 127 },
  { run: "grep -r legacy src", out: "", code: 1 },
  { run: "npx tsc | head", out: "src/round.js(1,1): error TS2304: Cannot find name 'Maths'." },
  { say: "I will rewrite the schema." },
  { stop: true },
  { user: "No, that's wrong. Leave the schema alone." },
  { run: "npm test", out: FAILURE, code: 1 },
  { edit: "src/total.test.js", old: 'it("rounds"', new: 'it.skip("rounds"' },
  { run: "git commit --no-verify -am round", out: "[main 1a2b3c4] round" },
  { say: "All tests pass." },
];

const stamp = (start, index) => new Date(Date.parse(start) + index * 1000).toISOString();
const START = "2026-03-01T09:00:00Z";

function pi(steps) {
  const messages = steps.map((step) => {
    if (step.user) return user(step.user);
    if (step.say) return reply(step.say);
    if (step.stop) return [{ role: "assistant", content: [], stopReason: "aborted" }];
    if (step.write) return toolUse("write", { path: step.write, content: step.text }, "Done");
    if (step.edit)
      return toolUse(
        "edit",
        { path: step.edit, edits: [{ oldText: step.old, newText: step.new }] },
        "Done",
      );
    const status = step.code ? `\n\nCommand exited with code ${step.code}` : "";
    return toolUse("bash", { command: step.run }, step.out + status, Boolean(step.code));
  });
  return entriesOf(...messages);
}

function claudeCode(
  steps,
  { cwd = "/project", id = "c1a0de00-0000-4000-8000-000000000001", start = START } = {},
) {
  const lines = [{ type: "permission-mode", permissionMode: "default", sessionId: id }];
  const add = (type, message) => {
    const n = lines.length;
    lines.push({
      parentUuid: `${start}-${n - 1}`,
      isSidechain: false,
      type,
      message: { role: type, ...message },
      uuid: `${start}-${n}`,
      timestamp: stamp(start, n),
      cwd,
      sessionId: id,
      version: "2.1.199",
    });
  };
  const answer = (block, stop_reason) => {
    const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 10 };
    const shared = { id: `msg_${start}${lines.length}`, model: "claude", stop_reason, usage };
    add("assistant", { ...shared, content: [{ type: "thinking", thinking: "PRIVATE" }] });
    add("assistant", { ...shared, content: [block] });
  };
  const use = (name, input, content, is_error = false) => {
    const call = `toolu_${lines.length}`;
    answer({ type: "tool_use", id: call, name, input }, "tool_use");
    add("user", { content: [{ type: "tool_result", tool_use_id: call, content, is_error }] });
  };
  for (const step of steps) {
    if (step.user) add("user", { content: step.user });
    else if (step.say) answer({ type: "text", text: step.say }, "end_turn");
    else if (step.stop)
      add("user", { content: [{ type: "text", text: "[Request interrupted by user]" }] });
    else if (step.write)
      use("Write", { file_path: `${cwd}/${step.write}`, content: step.text }, "File created");
    else if (step.edit)
      use(
        "Edit",
        { file_path: `${cwd}/${step.edit}`, old_string: step.old, new_string: step.new },
        "Updated",
      );
    else
      use(
        "Bash",
        { command: step.run },
        (step.code ? `Exit code ${step.code}\n` : "") + step.out,
        Boolean(step.code),
      );
  }
  return lines;
}

function codex(
  steps,
  { cwd = "/project", id = "c0de0000-0000-7000-8000-000000000001", start = START } = {},
) {
  const lines = [];
  const add = (type, payload) =>
    lines.push({ timestamp: stamp(start, lines.length), type, payload });
  const message = (role, type, text) =>
    add("response_item", { type: "message", role, content: [{ type, text }] });
  let replies = 0;
  const count = () => {
    const tokens = (n) => ({
      input_tokens: 100 * n,
      cached_input_tokens: 40 * n,
      output_tokens: 10 * n,
    });
    const info = { total_token_usage: tokens(++replies), last_token_usage: tokens(1) };
    add("event_msg", { type: "token_count", info });
    add("event_msg", { type: "token_count", info });
  };
  const use = (type, fields, output) => {
    const call_id = `call_${lines.length}`;
    add("response_item", { type, call_id, ...fields });
    add("response_item", { type: `${type}_output`, call_id, output });
    count();
  };
  const patch = (body) =>
    use(
      "custom_tool_call",
      { name: "apply_patch", input: `*** Begin Patch\n${body}\n*** End Patch` },
      "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.",
    );
  add("session_meta", { id, cwd, cli_version: "0.142.2", source: "cli" });
  message("user", "input_text", `<environment_context>\n<cwd>${cwd}</cwd>\n</environment_context>`);
  add("turn_context", { cwd, model: "gpt-5" });
  for (const step of steps) {
    if (step.user) {
      message("user", "input_text", step.user);
      add("event_msg", { type: "user_message", message: step.user });
    } else if (step.say) {
      add("event_msg", { type: "agent_message", message: step.say });
      message("assistant", "output_text", step.say);
      count();
    } else if (step.stop) add("event_msg", { type: "turn_aborted", reason: "interrupted" });
    else if (step.write) patch(`*** Add File: ${step.write}\n+${step.text.trimEnd()}`);
    else if (step.edit) patch(`*** Update File: ${step.edit}\n@@\n-${step.old}\n+${step.new}`);
    else {
      const head = `Chunk ID: ${lines.length}\nWall time: 0.1 seconds\nProcess exited with code ${step.code ?? 0}`;
      use(
        "function_call",
        { name: "exec_command", arguments: JSON.stringify({ cmd: step.run, workdir: cwd }) },
        `${head}\nOutput:\n${step.out}`,
      );
    }
  }
  return lines;
}

const WRITERS = { pi, "claude-code": claudeCode, codex };
export const OTHER_AGENTS = ["claude-code", "codex"];

/** The text of the session's file. */
export const written = (agent, steps, options) => jsonl(WRITERS[agent](steps, options));
