// Which of Pi's tools can change which files.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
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

/** The file that an edit tool takes `path` to mean. Pi does not export its own function. */
export function editedFile(path: string, cwd: string): string {
  const plain = path.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ").replace(/^@/, "");
  if (plain.startsWith("file://")) return fileURLToPath(plain);
  return plain.startsWith("~/") ? resolve(homedir(), plain.slice(2)) : resolve(cwd, plain);
}
