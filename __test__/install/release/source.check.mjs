// Every way to install main. Each compiles the crate; the dependencies are compiled once, into target/.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { scratchFolder } from "../../library/session-files.mjs";
import { PI_VERSIONS } from "../../support/pi.mjs";
import { PACKAGE } from "../../support/sandbox.mjs";
import { commitAll, git, hostedRepository } from "../repository.mjs";
import { COMPILING_MS, exec, expectPostmortem, machine, npm, SOURCE, succeeds, WARM_TARGET } from "../rig.mjs";
import { expectEveryRuntime } from "./runtimes.mjs";

/** Outside Pi, npm installs the development dependencies before it runs `prepare`. */
const ONLINE = { ...WARM_TARGET, npm_config_offline: "false", npm_config_cache: undefined };

describe("main", { timeout: COMPILING_MS }, () => {
  // Cargo goes by times, and would take a build of the second commit for one of this checkout.
  afterAll(() => succeeds(exec("cargo", ["clean", "--release", "--package=pi-debrief"], { cwd: PACKAGE })));

  test.each(PI_VERSIONS)("installs into Pi %s, and again after a new commit", async (version) => {
    const host = scratchFolder();
    const own = hostedRepository(host);
    const user = await machine({ version, host, cargo: true, env: WARM_TARGET });
    await user.piInstall(SOURCE);
    await expectPostmortem(await user.startPi());

    // The prompt is compiled into the addon, so a request shows which build is loaded.
    appendFileSync(join(own, "src", "reflect", "prompts", "review.md"), "\nThe second commit.\n");
    commitAll(own);
    await user.piInstall(SOURCE);
    const rig = await user.startPi();
    await expectPostmortem(rig);
    expect(rig.requests("review")[0].text).toContain("The second commit.");
    expect(git(user.clone, "status", "--porcelain")).toBe("");
  });

  test("installs as a library by git+file", async () => {
    const user = await machine({ cargo: true, env: ONLINE });
    const repository = hostedRepository(scratchFolder());
    const consumer = await user.consumer("--allow-git=root", `git+${pathToFileURL(repository)}#main`);
    await expectEveryRuntime(consumer);
    expect(existsSync(join(consumer.cwd, "node_modules", "pi-debrief", "src", "lib.rs"))).toBe(false);
  });

  test("in a developer's clone, is set up with one build and stays clean", async () => {
    const cwd = hostedRepository(scratchFolder());
    const { env } = await machine({ cargo: true, env: ONLINE });
    const output = await succeeds(npm(["run", "pretest"], { cwd, env }));
    expect(output.match(/Compiling pi-debrief/g)).toHaveLength(1);
    expect(existsSync(join(cwd, "pi-debrief.node"))).toBe(true);
    expect(git(cwd, "status", "--porcelain")).toBe("");
  });
});
