// Session files that a test writes itself, in a folder that ends with the test.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pi-debrief 会话 ")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function saved(content, name = "session.jsonl") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

export const user = (text) => [{ role: "user", content: [{ type: "text", text }] }];

export const reply = (text) => [
  { role: "assistant", content: [{ type: "text", text }], stopReason: "stop" },
];

export const toolUse = (name, args, output, isError = false) => [
  {
    role: "assistant",
    content: [{ type: "toolCall", id: "call", name, arguments: args }],
    stopReason: "toolUse",
    usage: { input: 100, output: 10, cacheRead: 5, cacheWrite: 1, cost: { total: 0.25 } },
  },
  {
    role: "toolResult",
    toolCallId: "call",
    toolName: name,
    content: [{ type: "text", text: output }],
    isError,
  },
];

/** A header and one chain, a second apart. The entry on line `n` has the id `e<n>`. */
export const entriesOf = (...steps) => [
  { type: "session", version: 3, id: "session-1", cwd: "/project" },
  ...steps.flat().map((message, index) => ({
    type: "message",
    id: `e${index + 2}`,
    parentId: index === 0 ? null : `e${index + 1}`,
    timestamp: new Date(1_700_000_000_000 + index * 1000).toISOString(),
    message,
  })),
];

export const jsonl = (entries, write = JSON.stringify) =>
  entries.map((entry) => `${write(entry)}\n`).join("");
