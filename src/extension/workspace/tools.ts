// Which of Pi's tools can change which files.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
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

/** The file that an edit tool takes `path` to mean. */
export function editedFile(path: string, cwd: string): string {
  const files = spellingsOf(path).map((name) => {
    if (name.startsWith("file://")) return fileURLToPath(name);
    return name.startsWith("~/") ? resolve(homedir(), name.slice(2)) : resolve(cwd, name);
  });
  return files.find((file) => existsSync(file)) ?? files[0] ?? path;
}
