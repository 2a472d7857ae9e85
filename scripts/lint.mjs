// Every check that runs no test.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { prepareFuzzCrate } from "./fuzz-crate.mjs";
import { CAPTURE, fail, ROOT, run, runTool } from "./run.mjs";

const COLUMNS = 100;

/** The formatters leave comments, strings and macros as long as they are. */
function checkLineLengths() {
  const sources = ["index.ts", "src/*.rs", "src/*.ts"];
  const long = [];
  for (const file of run("git", ["ls-files", "-z", ...sources], CAPTURE)
    .split("\0")
    .filter(Boolean)) {
    for (const [index, line] of readFileSync(join(ROOT, file), "utf8").split("\n").entries()) {
      if ([...line].length > COLUMNS) long.push(`${file}:${index + 1}`);
    }
  }
  if (long.length > 0) fail(`These lines are over ${COLUMNS} columns:\n${long.join("\n")}`);
}

const fuzzManifest = `--manifest-path=${join(prepareFuzzCrate(), "Cargo.toml")}`;
checkLineLengths();
run("cargo", ["fmt", "--check"]);
run("cargo", ["fmt", "--check", fuzzManifest]);
run("cargo", ["clippy", "--locked", "--all-targets", "--all-features", "--", "--deny", "warnings"]);
run("cargo", ["clippy", fuzzManifest, "--target-dir=target", "--", "--deny", "warnings"]);
run(process.execPath, ["scripts/types.mjs", "--check"]);
runTool("@biomejs/biome", "biome", ["ci", "--error-on-warnings"]);
runTool("typescript", "tsc", []);
