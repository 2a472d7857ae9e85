// A git repository of any size, for the benchmarks of snapshots.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FILES_PER_FOLDER = 20;

/** @param {string} cwd @param {number} files */
export function fill(cwd, files) {
  for (let n = 0; n < files; n++) {
    const number = Math.floor(n / FILES_PER_FOLDER);
    const folder = join(cwd, `pkg${Math.floor(number / FILES_PER_FOLDER)}`, `mod${number}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${n}.js`), `export const value${n} = ${n};\n`.repeat(100));
  }
  const settings = ["user.name=bench", "user.email=bench@example.invalid", "gc.auto=0"];
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "start"]]) {
    execFileSync("git", [...settings.flatMap((it) => ["-c", it]), ...args], {
      cwd,
      stdio: "ignore",
    });
  }
}
