// Makes a release from the commit that is checked out and the binaries in dist/binaries: the
// tarballs in dist/, and the local branch `release`. Nothing leaves this machine without `--push
// REMOTE` or `--publish`.
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { BRANCH, commitBranch, git } from "./release/branch.mjs";
import { makePackages } from "./release/packages.mjs";
import { BINARIES, binaryName, PLATFORMS, platformsNamed } from "./release/platforms.mjs";
import { fail, manifestIn, ROOT, runNpm } from "./run.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { push: { type: "string" }, publish: { type: "boolean" } },
});
const platforms = platformsNamed(positionals);
const { version } = manifestIn(ROOT);

/** @param {import("./release/platforms.mjs").Platform} platform */
function checkPlatform(platform) {
  const { name, target, crossTarget } = platform;
  const declared = manifestIn(join(ROOT, "npm", name)).version;
  if (declared !== version)
    fail(`npm/${name}/package.json has version ${declared}, and package.json has ${version}.`);

  const binary = join(BINARIES, binaryName(platform));
  const mend = `Run \`npm run cross-build -- ${name}\`.`;
  if (!existsSync(binary)) fail(`${relative(ROOT, binary)} is missing. ${mend}`);
  const [, built, builtFor] =
    /<pi-debrief (\d[\w.+-]*) ([\w-]+)>/.exec(readFileSync(binary, "latin1")) ?? [];
  if (!builtFor) fail(`${relative(ROOT, binary)} is not a build of pi-debrief. ${mend}`);
  if (built !== version || ![target, crossTarget].includes(builtFor)) {
    fail(
      `${relative(ROOT, binary)} is version ${built} for ${builtFor}, not ${version} for ${target}. ${mend}`,
    );
  }
}

if ((values.push || values.publish) && platforms.length < PLATFORMS.length) {
  fail("A release for only some platforms cannot be pushed or published.");
}
const changes = git(["status", "--porcelain"]);
if (changes) fail(`A release is made from a commit. Commit or remove these first:\n${changes}`);
platforms.forEach(checkPlatform);

const { standalone, registry } = makePackages(platforms);
const commit = commitBranch(standalone.folder, version);
for (const { tarball } of [standalone, ...registry])
  console.log(`Packed ${relative(ROOT, tarball)}`);
console.log(`Branch ${BRANCH} is at ${commit}`);

if (values.publish) {
  const tag = version.includes("-") ? "next" : "latest";
  for (const { tarball } of registry)
    runNpm(["publish", tarball, "--access=public", `--tag=${tag}`]);
}
if (values.push) git(["push", "--force", "--", values.push, `refs/heads/${BRANCH}`]);
