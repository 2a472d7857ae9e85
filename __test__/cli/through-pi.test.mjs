// `pi-debrief review` with only a login of Pi's, through real Pi and a scripted provider.
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROBE } from "../postmortem/rig.mjs";
import { PI_VERSIONS, piCommand } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { scenario } from "../support/scenario.mjs";
import { CAUSE, failingSession, longSession, reportsIn, shell } from "./shell.mjs";

const REVIEW = { text: "## Outcome\n\nFailed [#e4].", usage: { input: 50_000 } };

/** A machine whose PATH holds only this version of Pi, or nothing. */
async function setUp(version, script, entries = failingSession()) {
  const { model, sandbox } = await scenario({ script });
  const [bin, temporary] = ["bin", "tmp"].map((name) => join(sandbox.root, name));
  for (const folder of [bin, temporary]) mkdirSync(folder);
  if (version) {
    const words = piCommand({ version, extensions: [] }).map((word) => `'${word}'`);
    writeFileSync(join(bin, "pi"), `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`);
    chmodSync(join(bin, "pi"), 0o755);
  }
  const machine = shell(sandbox);
  machine.keep(entries);
  const start = (...args) =>
    machine.start(["review", ...args], { env: { PATH: bin, TMPDIR: temporary } });
  return {
    ...machine,
    model,
    start,
    review: (...args) => machine.ended(start(...args)),
    leftovers: () => readdirSync(temporary).filter((name) => name.startsWith("pi-debrief")),
  };
}

describe.skipIf(process.platform === "win32")("review", () => {
  test.each(PI_VERSIONS)("uses the login and default model of Pi %s", async (version) => {
    const { review, model, sessions, leftovers, cwd, write } = await setUp(version, [REVIEW]);
    write(".pi/settings.json", JSON.stringify({ defaultModel: "m2" }));
    const { code, stdout, stderr } = await review();

    expect(stderr).toMatch(/tokens to mock\/m1, through your Pi login\nPostmortem saved/);
    expect([code, stdout]).toEqual([0, expect.stringContaining("Failed [#e4].")]);
    expect(model.requests).toMatchObject([
      { headers: { authorization: "Bearer mock-key" }, body: { model: "m1" }, tools: [] },
    ]);
    expect(model.requests[0].text).toContain(CAUSE);
    expect(reportsIn(cwd)[0]).toContain('model: {"provider":"mock","id":"m1"}');
    expect([sessions().length, leftovers()]).toEqual([1, []]);
  });

  test("--model picks another of Pi's models, and an overflow packs smaller", async () => {
    const overflow = { status: 400, error: "This model's maximum context length is 9000 tokens." };
    const { review, model } = await setUp(PI_VERSIONS[0], [overflow, REVIEW], longSession());
    const { code, stderr } = await review("--model", "mock/m2");
    expect([code, stderr]).toEqual([0, expect.stringContaining("Packing it smaller")]);
    const [first, second] = model.requests;
    expect([first.body.model, second.body.model]).toEqual(["m2", "m2"]);
    expect(second.text.length).toBeLessThan(first.text.length * 0.6);
  });

  test("works with a provider from an extension, beside an installed pi-debrief", async () => {
    const { review, agentDir } = await setUp(PI_VERSIONS[0]);
    const settings = { extensions: [join(PACKAGE, "index.ts"), PROBE] };
    writeFileSync(join(agentDir, "settings.json"), JSON.stringify(settings));
    const signedIn = { code: 0, stdout: expect.stringContaining("Signed in with plain") };
    expect(await review("--model", "probe/own")).toMatchObject(signedIn);
  });

  test("Ctrl-C stops Pi's request, and saves a cancelled report", async () => {
    const stalling = { ...REVIEW, stallMs: 600_000 };
    const { start, ended, model, cwd, leftovers } = await setUp(PI_VERSIONS[0], [stalling]);
    const child = start();
    const request = await model.waitForRequest(() => true);
    child.kill("SIGINT");
    expect(await ended(child)).toMatchObject({ signal: "SIGINT" });
    expect(reportsIn(cwd)[0]).toContain('error_code: "POSTMORTEM_ABORTED"');
    await expect.poll(() => request.aborted).toBe(true);
    expect(leftovers()).toEqual([]);
  });

  test("names a model that Pi does not have, and sends nothing", async () => {
    const { review, model } = await setUp(PI_VERSIONS[0]);
    const { code, stderr } = await review("--model", "mock/m9");
    expect([code, model.requests]).toEqual([2, []]);
    expect(stderr).toMatch(/Pi has no model mock\/m9\. `pi --list-models`/);
  });

  test.each([
    ...PI_VERSIONS.map((version) => [version, "Pi has no login."]),
    [undefined, "There is no `pi` on your PATH."],
  ])("with no login and Pi %s, says how to get a model", async (version, why) => {
    const { review, agentDir, cwd } = await setUp(version);
    rmSync(join(agentDir, "models.json"));
    const { code, stderr } = await review();
    expect([code, stderr, reportsIn(cwd)]).toEqual([2, expect.stringContaining(why), []]);
    expect(stderr).toMatch(/\/login.*OPENAI_API_KEY.*--base-url/s);
  });
});
