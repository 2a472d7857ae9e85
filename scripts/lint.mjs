// Every check that runs no test.
import { join } from "node:path";
import { prepareFuzzCrate } from "./fuzz-crate.mjs";
import { run, runTool } from "./run.mjs";

const fuzzManifest = `--manifest-path=${join(prepareFuzzCrate(), "Cargo.toml")}`;
run("cargo", ["fmt", "--check"]);
run("cargo", ["fmt", "--check", fuzzManifest]);
run("cargo", ["clippy", "--locked", "--all-targets", "--", "--deny", "warnings"]);
run("cargo", ["clippy", fuzzManifest, "--target-dir=target", "--", "--deny", "warnings"]);
run(process.execPath, ["scripts/types.mjs", "--check"]);
runTool("@biomejs/biome", "biome", ["ci", "--error-on-warnings"]);
runTool("typescript", "tsc", []);
