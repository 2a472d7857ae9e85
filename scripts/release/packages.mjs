// Lays out a release's packages under dist/packages, and packs each into dist/.
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { CAPTURE, manifestIn, ROOT, runNpm } from "../run.mjs";
import { git } from "./branch.mjs";
import { thirdPartyLicenses } from "./licenses.mjs";
import { BINARIES, binaryName, DIST } from "./platforms.mjs";

const PACKAGES = join(DIST, "packages");
const LICENSES = "THIRD-PARTY-LICENSES.txt";

/**
 * `standalone` carries every binary. `registry` is in the order to publish: the platforms, then
 * what depends on them.
 * @param {import("./platforms.mjs").Platform[]} platforms
 */
export function makePackages(platforms) {
  for (const name of readdirSync(DIST)) if (name.endsWith(".tgz")) rmSync(join(DIST, name));
  rmSync(PACKAGES, { recursive: true, force: true });

  // With no scripts, npm runs nothing and installs no devDependency, even from git.
  const { scripts, devDependencies, allowScripts, files, ...manifest } = manifestIn(ROOT);
  manifest.repository ??= workflowRepository();
  const tracked = git(["ls-files", "-z", "--", "README.md", "LICENSE", ...files])
    .split("\0")
    .filter(Boolean);
  const sources = tracked.map((path) => ({ from: join(ROOT, path), to: path }));
  const license = { from: join(ROOT, "LICENSE"), to: "LICENSE" };
  const binaries = platforms
    .map(binaryName)
    .map((name) => ({ from: join(BINARIES, name), to: name }));
  const notices = { [LICENSES]: thirdPartyLicenses(platforms) };

  const ofPlatforms = platforms.map(({ name }) => {
    const own = { ...manifestIn(join(ROOT, "npm", name)), repository: manifest.repository };
    return makePackage(
      own.name,
      own,
      [license, { from: join(BINARIES, own.main), to: own.main }],
      notices,
    );
  });
  const optionalDependencies = Object.fromEntries(
    ofPlatforms.map(({ folder }) => [basename(folder), manifest.version]),
  );
  return {
    standalone: makePackage("pi-debrief-standalone", manifest, [...sources, ...binaries], notices),
    registry: [
      ...ofPlatforms,
      makePackage("pi-debrief", { ...manifest, optionalDependencies }, sources),
    ],
  };
}

/** npm refuses a package from a workflow unless it names the repository that the workflow is in. */
function workflowRepository() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return server && name ? { type: "git", url: `git+${server}/${name}.git` } : undefined;
}

/**
 * @param {string} name Of the folder and the tarball.
 * @param {{ version: string }} manifest
 * @param {{ from: string, to: string }[]} copies
 * @param {Record<string, string>} [texts] More files, by name.
 */
function makePackage(name, manifest, copies, texts = {}) {
  const folder = join(PACKAGES, name);
  mkdirSync(folder, { recursive: true });
  for (const { from, to } of copies) cpSync(from, join(folder, to));
  for (const [file, text] of Object.entries(texts)) writeFileSync(join(folder, file), text);
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);

  const packed = runNpm(["pack", folder, "--loglevel=error"], { ...CAPTURE, cwd: PACKAGES }).trim();
  const tarball = join(DIST, `${name}-${manifest.version}.tgz`);
  renameSync(join(PACKAGES, packed), tarball);
  return { folder, tarball };
}
