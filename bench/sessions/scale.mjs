// Builds large inputs out of small linear sessions. They are format 3, so that Pi does not rewrite
// them.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {import("./synthetic.mjs").Entry} Entry */

/** @type {(position: number) => string} */
export const idAt = (position) => position.toString(16).padStart(8, "0");

/** @type {(id: string) => string} */
const header = (id) =>
  `${JSON.stringify({ type: "session", version: 3, id, timestamp: "2026-01-01T00:00:00.000Z", cwd: "/project" })}\n`;

/** @type {(file: string) => Entry[]} */
export const readEntries = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => line.trim())
    .slice(1)
    .map((line) => JSON.parse(line));

/**
 * The entries as JSON lines, in one chain that goes on from position `offset`.
 * @param {Entry[]} entries
 * @param {number} offset
 */
function chain(entries, offset) {
  const lines = entries.map(({ type, id, parentId, firstKeptEntryIndex, ...rest }, index) => {
    if (type === "compaction") {
      const byId =
        rest.firstKeptEntryId &&
        entries.findIndex((entry) => entry.id === rest.firstKeptEntryId) + 1;
      rest.firstKeptEntryId = idAt(offset + Number(firstKeptEntryIndex ?? (byId || index + 1)));
    }
    const position = offset + index + 1;
    return `${JSON.stringify({ type, id: idAt(position), parentId: position > 1 ? idAt(position - 1) : null, ...rest })}\n`;
  });
  return lines.join("");
}

/**
 * One session: `entries`, `times` over.
 * @param {string} file
 * @param {Entry[]} entries
 * @param {number} times
 */
export function writeRepeated(file, entries, times) {
  writeFileSync(file, header("scaled"));
  for (let round = 0; round < times; round++)
    appendFileSync(file, chain(entries, round * entries.length));
  return file;
}

/**
 * `count` sessions, each the first 2% to 100% of one of `sessions`: many short ones and a few long
 * ones.
 * @param {string} folder
 * @param {Entry[][]} sessions
 * @param {number} count
 */
export function writeFolder(folder, sessions, count) {
  mkdirSync(folder);
  for (let index = 0; index < count; index++) {
    const entries = sessions[index % sessions.length] ?? [];
    const length = Math.round((entries.length + 1) * 0.02 * 50 ** ((index + 1) / count));
    const start = entries.slice(0, Math.max(1, length - 1));
    writeFileSync(join(folder, `${idAt(index)}.jsonl`), header(idAt(index)) + chain(start, 0));
  }
  return folder;
}
