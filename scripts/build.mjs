// Builds the addon with plain cargo, into pi-debrief.node. `--dev` builds sooner, and the result runs far slower.
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";

const profile = process.argv.includes("--dev") ? "dev" : "release";
// Asked for alone, a cdylib gets link-time optimisation; beside the manifest's rlib it does not.
const args = ["rustc", "--lib", "--crate-type=cdylib", "--locked", `--profile=${profile}`];
const messages = run("cargo", [...args, "--message-format=json-render-diagnostics"], {
  stdio: ["ignore", "pipe", "inherit"],
});
const artifact = messages
  .split("\n")
  .filter((line) => line.startsWith("{"))
  .map((line) => JSON.parse(line))
  .findLast((message) => message.reason === "compiler-artifact");
const library = artifact.filenames.find((/** @type {string} */ name) => /\.(so|dylib|dll)$/.test(name));

// A half-written addon kills the process that loads it.
const temporary = join(ROOT, `pi-debrief.${process.pid}.node`);
copyFileSync(library, temporary);
renameSync(temporary, join(ROOT, "pi-debrief.node"));
