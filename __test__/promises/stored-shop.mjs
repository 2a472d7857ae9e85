// Lays out what 6fa8fe3 stored for a small git project: its sessions, its snapshot store, and the
// project with its report, checkpoint, patches and notes of adopted lessons.
//
// The project and the store are archives, since git keeps no empty folder, mode or `.git` folder.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../support/sandbox.mjs";

export const FIXTURES = join(PACKAGE, "__test__", "fixtures", "6fa8fe3");

/** The sessions, oldest first. */
const ROLES = [
  // In these two, `npm run migrate` mends `npm test`.
  "firstMigration",
  "secondMigration",
  // It has a template, the guard's message, two undone resets, a checkpoint, a review and cards.
  "rounding",
  // The first reset's child. It reverted and added a file. The undo restored the reverted file.
  "restored",
  // The second reset's child. It reverted, and the files stayed so after the undo.
  "keptRevert",
  // It changes eight files in every way, over uncommitted work, and ends in a reset.
  "attempt",
  // That reset's child, with nothing sent. The user has edited `src/cart.js` as well, and has
  // reverted `prices.csv` alone.
  "fresh",
];

/** The project's files with all of the last attempt's changes, and with none. Modes are kept. */
export const { withAttempt, withoutAttempt } = JSON.parse(
  readFileSync(join(FIXTURES, "files.json"), "utf8"),
);

const OLD_ROOT = "/tmp/pi-debrief-9ZYTRF";
const OLD_PROJECT = `${OLD_ROOT}/shop`;

const storeKey = (project) => createHash("sha256").update(project).digest("hex").slice(0, 16);
const sessionFolder = (project) => `--${project.slice(1).replaceAll("/", "-")}--`;

/** With `-m` the files are new, so the store has not expired. */
function unpack(archive, folder) {
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-xzpmof", join(FIXTURES, archive), "-C", folder]);
}

/**
 * Fills an empty sandbox as if 6fa8fe3 had run there: only the folders' paths, and the names that
 * are made from them, differ from what it wrote. Gives each session's file by its role.
 */
export function layOutShop({ cwd, agentDir, sessionsDir }) {
  unpack("project.tar.gz", cwd);

  const stores = join(agentDir, "debrief", "snapshots");
  const [oldKey, key] = [OLD_PROJECT, cwd].map(storeKey);
  unpack("snapshots.tar.gz", stores);
  for (const name of readdirSync(stores)) {
    renameSync(join(stores, name), join(stores, name.replace(oldKey, key)));
  }

  const folder = join(sessionsDir, sessionFolder(cwd));
  mkdirSync(folder);
  const files = {};
  for (const [index, name] of readdirSync(join(FIXTURES, "sessions")).sort().entries()) {
    const moved = readFileSync(join(FIXTURES, "sessions", name), "utf8")
      .replaceAll(OLD_PROJECT, cwd)
      .replaceAll(`${OLD_ROOT}/agent`, agentDir)
      .replaceAll(sessionFolder(OLD_PROJECT), sessionFolder(cwd))
      .replaceAll(oldKey, key);
    files[ROLES[index]] = join(folder, name);
    writeFileSync(join(folder, name), moved);
  }
  return files;
}
