// The crate of the fuzz targets. It stands apart, so that an install never resolves or builds
// libFuzzer.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./run.mjs";

/** Gives it the versions that the addon is built with, and returns its folder. */
export function prepareFuzzCrate() {
  const folder = join(ROOT, "__test__", "fuzz");
  copyFileSync(join(ROOT, "Cargo.lock"), join(folder, "Cargo.lock"));
  return folder;
}
