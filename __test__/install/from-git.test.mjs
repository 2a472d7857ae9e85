// `pi install` of main, which holds no binary.
import { appendFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../library/session-files.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { commitAll, git, hostedRepository } from "./repository.mjs";
import { COMPILING_MS, expectOnlyReset, expectPostmortem, machine, SOURCE } from "./rig.mjs";

test.each(PI_VERSIONS)(
  "without cargo, Pi %s installs it and says what is missing",
  async (version) => {
    const host = scratchFolder();
    hostedRepository(host);
    const user = await machine({ version, host });
    const remedy = `run \`npm run build\` in ${user.clone}`;

    const output = await user.piInstall(SOURCE);
    expect(output).toContain("cargo is not on the PATH");
    expect(output).toContain(remedy);
    expect(git(user.clone, "status", "--porcelain", "--ignored")).toBe("");
    expect(await expectOnlyReset(await user.startPi())).toContain(remedy);
  },
);

test("when the build fails, the install succeeds and shows cargo's reason", async () => {
  const host = scratchFolder();
  const repository = hostedRepository(host);
  appendFileSync(join(repository, "Cargo.toml"), "\n[broken");
  commitAll(repository);
  const user = await machine({ host, cargo: true });

  expect(await user.piInstall(SOURCE)).toMatch(/Cargo\.toml.*the build failed.*the reset works/s);
  expect(existsSync(join(user.clone, "index.ts"))).toBe(true);
});

test("with cargo, the install builds the addon", { timeout: COMPILING_MS }, async ({ skip }) => {
  skip(!process.env.PI_DEBRIEF_TEST_INSTALL, "it compiles; set PI_DEBRIEF_TEST_INSTALL=1");
  const host = scratchFolder();
  hostedRepository(host);
  // The dependencies are already compiled there.
  const env = { CARGO_TARGET_DIR: resolve(PACKAGE, process.env.CARGO_TARGET_DIR ?? "target") };
  const user = await machine({ host, cargo: true, env });

  expect(await user.piInstall(SOURCE)).toContain("Compiling pi-debrief");
  expect(git(user.clone, "status", "--porcelain")).toBe("");
  await expectPostmortem(await user.startPi());
  await user.expectVerdictAndRevert();
});
