// npm runs this after an install from git, to build the addon. It always succeeds: Pi deletes a
// package whose install fails, and the reset works without the addon.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { loadAddon } from "../src/node/load.cjs";
import { ROOT } from "./run.mjs";

/**
 * Cargo alone knows whether a binary that is already here matches the source, and then it does
 * nothing.
 */
function build() {
  const target = join(ROOT, "target");
  // Pi deletes this folder before each update, so there it would only fill the disk.
  const isKept = existsSync(target) || existsSync(join(ROOT, "node_modules", "vitest"));
  console.error(
    "pi-debrief: building the native addon with cargo. From nothing, that takes several minutes.",
  );
  // stdout may be a protocol: Pi installs missing packages as it starts, and `npm pack --json` runs
  // this too.
  const { status } = spawnSync(process.execPath, [join(ROOT, "scripts", "build.mjs")], {
    stdio: ["ignore", 2, 2],
  });
  if (!isKept) rmSync(target, { recursive: true, force: true, maxRetries: 5 });
  if (status !== 0) console.error("pi-debrief: the build failed, for the reason above.");
}

if (spawnSync("cargo", ["--version"]).error)
  console.error("pi-debrief: cargo is not on the PATH, so nothing was built.");
else build();

try {
  loadAddon();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  console.error(
    "Until then the reset works, but checkpoints, /postmortem, /debrief and the library do not.",
  );
}
