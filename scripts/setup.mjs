// Installs and builds what a clone needs. npm runs it before a script, so that script gets the Node
// 22 installed here.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { manifestIn, ROOT, run, runNpm } from "./run.mjs";

/** @param {[string, string]} dependency A name, and an exact version that may follow an alias. */
function isInstalled([name, wanted]) {
  const folder = join(ROOT, "node_modules", name);
  return (
    existsSync(join(folder, "package.json")) &&
    manifestIn(folder).version === wanted.split("@").at(-1)
  );
}

if (!Object.entries(manifestIn(ROOT).devDependencies).every(isInstalled)) {
  console.log(
    "Installing the development dependencies, among them two versions of Pi (about 500 MB).",
  );
  runNpm(["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"]);
}
// After `npm ci`, whose `prepare` has built the addon, cargo finds nothing to do.
run(process.execPath, [join(ROOT, "scripts", "build.mjs")]);
