// Runs programs from the package's root, with no shell between.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** @param {string} folder */
export const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/**
 * Returns what the program wrote to stdout, if `stdio` pipes that. A failure ends this script too.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const { status, error, stdout } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: "inherit",
    maxBuffer: Number.POSITIVE_INFINITY,
    ...options,
  });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
  return String(stdout ?? "");
}

/**
 * Runs a devDependency's command with this Node. Windows cannot start those in `.bin` without a shell.
 * @param {string} dependency
 * @param {string} command
 * @param {string[]} args
 */
export function runTool(dependency, command, args) {
  const folder = join(ROOT, "node_modules", dependency);
  run(process.execPath, [join(folder, manifestIn(folder).bin[command]), ...args]);
}
