// Puts a child on disk at once. Pi writes a new session only with its first message, so a quit
// would lose it.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SessionManager } from "@earendil-works/pi-coding-agent";

/**
 * Named after the parent, because that is what Pi opens after being killed in the middle of the
 * write.
 */
const partialOf = (parentFile: string) => `${parentFile}.debrief-partial`;

export function removePartialChild(parentFile: string): void {
  rmSync(partialOf(parentFile), { force: true });
}

/**
 * Throws unless `text` can be written beside the parent. `access` would see neither a full disk nor
 * an ACL.
 */
export function checkWritable(parentFile: string, text: string): void {
  mkdirSync(dirname(parentFile), { recursive: true });
  withPartial(parentFile, text, () => {});
}

export function saveChild(child: SessionManager, parentFile: string): void {
  const file = child.getSessionFile();
  if (!file) return;
  const lines = [child.getHeader(), ...child.getEntries()].map(
    (entry) => `${JSON.stringify(entry)}\n`,
  );
  // The parent may be on another file system, from which no file can be renamed.
  mkdirSync(dirname(file), { recursive: true });
  const asIfBeside = join(dirname(file), basename(parentFile));
  withPartial(asIfBeside, lines.join(""), (partial) => renameSync(partial, file));
  // Without this, Pi's own first save fails because the file exists.
  child.setSessionFile(file);
}

export function resumeCommand(file: string): string {
  const isPlain = /^[\w./:-]+$/.test(file);
  if (isPlain) return `pi --session ${file}`;
  if (process.platform === "win32") return `pi --session "${file}"`;
  return `pi --session "${file.replace(/["$`\\]/g, "\\$&")}"`;
}

function withPartial(parentFile: string, text: string, use: (partial: string) => void): void {
  removePartialChild(parentFile);
  try {
    writeFileSync(partialOf(parentFile), text, { flag: "wx" });
    use(partialOf(parentFile));
  } finally {
    removePartialChild(parentFile);
  }
}
