// Every way to install a release, each on a machine without Rust.
import { appendFileSync, copyFileSync, cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { BUN } from "../../../scripts/release/runtimes.mjs";
import { PREBUILT } from "../../../src/node/platform.cjs";
import { scratchFolder } from "../../library/session-files.mjs";
import { PI_VERSIONS, piFolder } from "../../support/pi.mjs";
import { commitAll, git } from "../repository.mjs";
import {
  exec,
  expectLibrary,
  expectOnlyReset,
  expectPostmortem,
  machine,
  npm,
  release,
  SOURCE,
  succeeds,
} from "../rig.mjs";
import { binaryOf, host, repository, STANDALONE } from "./made.mjs";
import { startRegistry } from "./registry.mjs";
import { expectEveryRuntime } from "./runtimes.mjs";

const CARRIED = "pi-debrief.linux-x64-gnu.node";

/** Publishes the release to a registry of the test's own. */
async function published() {
  const registry = await startRegistry();
  await succeeds(
    release(repository, ["--publish"], { ...registry.env, npm_config_cache: scratchFolder() }),
  );
  return registry;
}

/** Pi as one executable, compiled as its own `build:binary` script does. */
async function compiledPi(version) {
  const [source, folder] = [piFolder(version), scratchFolder()];
  const { scripts } = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  const flags = scripts["build:binary"].match(/--(no-)?compile[\w-]*/g);
  await succeeds(
    exec(BUN, ["build", ...flags, "dist/bun/cli.js", "--outfile", join(folder, "pi")], {
      cwd: source,
    }),
  );
  copyFileSync(join(source, "package.json"), join(folder, "package.json"));
  cpSync(join(source, "dist", "modes", "interactive", "theme"), join(folder, "theme"), {
    recursive: true,
  });
  return [join(folder, "pi")];
}

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test("installs the pushed branch, and follows it to the next release", async () => {
    const own = scratchFolder();
    const [remote, working] = [join(own, "owner", "pi-debrief"), join(own, "working")];
    cpSync(repository, working, { recursive: true });
    git(own, "clone", "--quiet", "--bare", "--single-branch", working, remote);
    await succeeds(release(working, ["--push", remote]));
    const user = await machine({ version, host: own });
    await user.piInstall(`${SOURCE}@release`);
    await expectPostmortem(await user.startPi());

    appendFileSync(join(working, "index.ts"), "// The next release.\n");
    commitAll(working);
    await succeeds(release(working, ["--push", remote]));
    await user.piInstall(`${SOURCE}@release`);
    expect(readFileSync(join(user.clone, "index.ts"), "utf8")).toContain("The next release.");
    await expectPostmortem(await user.startPi());
  });

  test("refuses other platforms' binaries, and its advice mends that", async () => {
    const user = await machine({ version, host });
    await user.piInstall(`${SOURCE}@release`);
    for (const other of PREBUILT.filter((name) => name !== "linux-x64-gnu")) {
      copyFileSync(binaryOf(other), join(user.clone, CARRIED));
      const notice = await expectOnlyReset(await user.startPi());
      expect(notice).toContain(
        `for linux-x64-gnu cannot be loaded. Delete ${user.clone}, repeat the \`pi install\``,
      );
      expect(notice).not.toContain(`${CARRIED}: not found`);
    }
    rmSync(user.clone, { recursive: true });
    await user.piInstall(`${SOURCE}@release`);
    await expectPostmortem(await user.startPi());
  });

  test("installs the standalone tarball", async () => {
    const user = await machine({ version });
    await user.piInstall(`npm:pi-debrief@file:${STANDALONE}`);
    await expectPostmortem(await user.startPi());
  });

  test("works under Bun", async () => {
    const user = await machine({
      version,
      host,
      program: [BUN, join(piFolder(version), "dist", "bundle", "cli.js")],
    });
    await user.piInstall(`${SOURCE}@release`);
    await expectPostmortem(await user.startPi());
  });

  test("works compiled with Bun, from the branch and from a registry", async () => {
    const [program, { env }] = await Promise.all([compiledPi(version), published()]);
    for (const source of [`${SOURCE}@release`, "npm:pi-debrief"]) {
      const user = await machine({ version, host, program, env });
      await user.piInstall(source);
      await expectPostmortem(await user.startPi());
    }
  });
});

test.each([
  ["the standalone tarball", [STANDALONE]],
  ["the standalone tarball, with --ignore-scripts", ["--ignore-scripts", STANDALONE]],
  ["the branch, by git+file", ["--allow-git=root", `git+${pathToFileURL(repository)}#release`]],
])("npm installs %s", async (_, args) => {
  await expectEveryRuntime(await (await machine()).consumer(...args));
});

test("from a registry, npm and Pi install only this platform's binary", async () => {
  const { env, published: names } = await published();
  expect(names()).toEqual([...PREBUILT.map((name) => `pi-debrief-${name}`), "pi-debrief"]);
  const user = await machine({ env });
  const consumer = await user.consumer("pi-debrief");
  const installed = () =>
    readdirSync(join(consumer.cwd, "node_modules")).filter((name) => !name.startsWith("."));
  expect(installed()).toEqual(["pi-debrief", "pi-debrief-linux-x64-gnu"]);
  await expectEveryRuntime(consumer);

  await succeeds(npm(["ci", "--omit=optional"], consumer));
  expect((await exec(process.execPath, ["use.mjs"], consumer)).stderr).toContain(
    "`npm install --include=optional`",
  );
  await succeeds(npm(["install", "--include=optional"], consumer));
  await expectLibrary(consumer);

  await user.piInstall("npm:pi-debrief");
  await expectPostmortem(await user.startPi());
});
