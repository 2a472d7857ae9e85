// Runs the Rust tests, then those through Node and Pi. Arguments go to vitest, and leave the Rust
// tests out.
import { run, runTool } from "./run.mjs";

const filters = process.argv.slice(2);
if (filters.length === 0) run("cargo", ["test", "--locked", "--lib", "--quiet"]);
runTool("vitest", "vitest", ["run", "--config", "__test__/vitest.config.mjs", ...filters]);
if (!process.env.PI_DEBRIEF_TEST_INSTALL) {
  console.log(
    "Left out: the `pi install` that compiles the addon. PI_DEBRIEF_TEST_INSTALL=1 includes it.",
  );
}
