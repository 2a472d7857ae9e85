// Made-up sessions of one project, where Pi keeps them.
import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { idAt } from "./scale.mjs";
import { toolUse, typicalSession, user } from "./synthetic.mjs";

export const NO_TABLE = 'Error: relation "invoices" does not exist';

const typical = typicalSession();
const mended = [
  user("Run the tests."),
  ...toolUse("bash", { command: "npm test" }, `${NO_TABLE}\n\nCommand exited with code 1`, {
    isError: true,
  }),
  ...toolUse("bash", { command: "npm run migrate" }, ""),
  ...toolUse("bash", { command: "npm test" }, "Tests  3 passed (3)"),
];

/** @param {{ cwd: string, sessionsDir: string }} sandbox */
export function sessionFolder({ cwd, sessionsDir }) {
  const folder = join(sessionsDir, `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`);
  mkdirSync(folder);
  return folder;
}

/**
 * Writes one of the project's sessions, and returns its size. They have 10 to 110 entries, and
 * every tenth meets the same failure and its fix.
 * @type {(folder: string, cwd: string, number: number, start?: number) => number}
 */
export function writeSession(folder, cwd, number, start = Date.UTC(2026, 0, 1, number)) {
  const at = (/** @type {number} */ second) => new Date(start + second * 1000).toISOString();
  const entries = [...(number % 10 ? [] : mended), ...typical.slice(0, 10 + ((number * 37) % 100))];
  const lines = entries.map((entry, index) => {
    const parentId = index > 0 ? idAt(index - 1) : null;
    return JSON.stringify({ ...entry, id: idAt(index), parentId, timestamp: at(index) });
  });
  const header = { type: "session", version: 3, id: idAt(number), timestamp: at(0), cwd };
  const file = join(folder, `${idAt(number)}.jsonl`);
  writeFileSync(file, `${[JSON.stringify(header), ...lines].join("\n")}\n`);
  utimesSync(file, new Date(at(lines.length)), new Date(at(lines.length)));
  return statSync(file).size;
}
