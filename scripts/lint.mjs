// Every check that runs no test.
import { run, runTool } from "./run.mjs";

run("cargo", ["fmt", "--check"]);
run("cargo", ["clippy", "--locked", "--all-targets", "--", "--deny", "warnings"]);
run(process.execPath, ["scripts/types.mjs", "--check"]);
runTool("@biomejs/biome", "biome", ["ci", "--error-on-warnings"]);
runTool("typescript", "tsc", []);
