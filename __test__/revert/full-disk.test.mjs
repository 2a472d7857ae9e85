// A revert whose writes fail. A limit on file size fails them as a full disk does, and needs no root.
import { describe, expect, test } from "vitest";
import { resetBy, resetCall, withExtension } from "../reset/helpers.mjs";
import { piCommand } from "../support/pi.mjs";
import { bash, confirming, gitScenario } from "./project.mjs";

const program = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", ...piCommand({ extensions: [] })];

/** A child whose attempt changed a small file, and one that is over the limit. */
async function afterAttempt() {
  const started = await gitScenario({
    script: [bash("echo x >> a.js; echo x >> large.js"), resetCall()],
    files: "echo a > a.js; yes 'the same line' | head -n 100000 > large.js",
  });
  const before = started.files();
  const pi = await started.rpc();
  await resetBy(pi, "go");
  await pi.stop();
  return { ...started, before, attempt: started.files() };
}

describe.skipIf(process.platform === "win32")("a revert", () => {
  test("that runs out of room damages nothing, and can be finished and undone", async () => {
    const { rpc, sandbox, files, before, attempt } = await afterAttempt();
    const surviving = withExtension(sandbox, `process.on("SIGXFSZ", () => {});`);
    const cramped = await rpc(["-c"], { ...confirming, ...surviving, program });
    await cramped.command("/reset-revert");
    await cramped.waitForNotice(/Put back 1 file.*large.js: File too large.*tries the rest again/s);
    await cramped.stop();
    expect(files()).toEqual({ ...attempt, "a.js": before["a.js"] });

    const pi = await rpc(["-c"], confirming);
    await pi.command("/reset-revert");
    expect(files()).toEqual(before);
    await pi.command("/reset-undo");
    expect(files()).toEqual(attempt);
  });

  test("that Pi's death cuts short can be undone", async () => {
    const { rpc, files, before, attempt } = await afterAttempt();
    // Pi exits on the signal that the limit raises.
    const doomed = await rpc(["-c"], { ...confirming, program });
    doomed.command("/reset-revert").catch(() => {});
    await doomed.exited;
    expect(files()).toMatchObject({ "a.js": before["a.js"], "large.js": attempt["large.js"] });

    await (await rpc(["-c"], confirming)).command("/reset-undo");
    expect(files()).toEqual(attempt);
  });
});
