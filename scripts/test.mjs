// Runs the Rust tests, then those through Node and Pi. Arguments go to vitest, and leave the Rust
// tests out.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, runTool } from "./run.mjs";

const filters = process.argv.slice(2);
if (filters.length === 0) run("cargo", ["test", "--locked", "--lib", "--quiet"]);
runTool("vitest", "vitest", ["run", "--config", "__test__/vitest.config.mjs", ...filters]);
if (!process.env.PI_DEBRIEF_TEST_INSTALL) {
  console.log(
    "Left out: the `pi install` that compiles the addon. PI_DEBRIEF_TEST_INSTALL=1 includes it.",
  );
}
if (!existsSync(join(ROOT, "__test__", "hosts", "programs", "node_modules"))) {
  console.log(
    "Left out: the tests in Claude Code and Codex. To install those two (700 MB), run\n" +
      "  npm ci --prefix __test__/hosts/programs --ignore-scripts",
  );
}
