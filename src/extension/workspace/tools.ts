// Which of Pi's tools can change which files.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { RecorderCall } from "../../node/addon.cjs";
import { spellingsOf } from "../pi-versions.ts";
import { TOOL as RESET_TOOL } from "../reset/entries.ts";

const LOOKING_TOOLS = new Set(["read", "grep", "find", "ls", RESET_TOOL]);
/** Such a tool waits for the user, so what changes meanwhile is the user's. */
const ASKING_TOOL = /^ask($|_|user)|question/i;

export function mayChangeFiles(tool: string): boolean {
  return !LOOKING_TOOLS.has(tool) && !ASKING_TOOL.test(tool);
}

export function isEditTool(tool: string): boolean {
  return tool === "edit" || tool === "write";
}

export function describeCall(id: string, tool: string, input: object, cwd: string): RecorderCall {
  if (isEditTool(tool) && "path" in input && typeof input.path === "string") {
    return { id, tool, edits: [editedFile(input.path, cwd)] };
  }
  if (tool === "bash" && "command" in input && typeof input.command === "string") {
    return { id, tool, command: input.command };
  }
  return { id, tool };
}

/** Quotes hold a path with spaces together. Before 1.11, Pi's completion puts `@` before a path. */
export function parsePaths(args: string, cwd: string): string[] {
  const paths = [];
  for (const [word, double, single] of args.matchAll(/@?"([^"]+)"|@?'([^']+)'|\S+/g)) {
    const hasMark = word.startsWith("@") && !existsSync(resolve(cwd, word.split("/")[0] ?? ""));
    const isBareName = hasMark && existsSync(resolve(cwd, word.slice(1)));
    paths.push(double ?? single ?? (isBareName ? word.slice(1) : word));
  }
  return paths;
}

/** The file that an edit tool takes `path` to mean. */
function editedFile(path: string, cwd: string): string {
  const files = spellingsOf(path).map((name) => {
    if (name.startsWith("file://")) return fileURLToPath(name);
    return name.startsWith("~/") ? resolve(homedir(), name.slice(2)) : resolve(cwd, name);
  });
  return files.find((file) => existsSync(file)) ?? files[0] ?? path;
}
