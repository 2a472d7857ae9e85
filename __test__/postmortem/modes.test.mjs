// The postmortem without a UI, in the terminal UI, and where Pi has no session file, no model or no
// addon.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { tuiTest } from "../support/scenario.mjs";
import { FAILURE, never, ownPi, REFLECTION, REPORT, runNode } from "./rig.mjs";

describe.each(PI_VERSIONS)("the postmortem in Pi %s", (version) => {
  test("without a UI waits, prints the review, puts the rest on stderr and sets the exit code", async () => {
    const { print, json, queues, sandbox } = await ownPi({ version });
    queues.agent.push(runNode("require('lamp-driver')"), {
      text: "Done.",
      usage: { input: 95_000 },
    });
    const work = await json(["Mend the lamp.", "/debrief"]);
    expect(work.code).toBe(0);
    expect(work.stderr).toContain("1 failure");
    expect(sandbox.sessions()[0].custom("agent-postmortem-checkpoint")).toMatchObject([
      { artifact_status: "saved" },
    ]);

    const review = await print(["-c", "/debrief", "/postmortem"]);
    const [record] = sandbox.sessions()[0].custom("agent-postmortem");
    expect(review).toMatchObject({ code: 0, stdout: `${REPORT}\n` });
    expect(review.stderr).toContain(join(sandbox.cwd, record.artifact_path));
    expect(review.stderr).toContain("1 failure");

    // A failure that Pi itself takes for a success.
    queues.review.push({ text: "" });
    const failed = await json(["-c", "/postmortem"]);
    const [, empty] = sandbox.sessions()[0].custom("agent-postmortem");
    expect(failed.code).toBe(1);
    expect(failed.stderr).toContain(join(sandbox.cwd, empty.artifact_path));
    expect(failed.events.map(({ type }) => type)).toContain("agent_settled");
  });

  test("works with --no-session", async () => {
    const rig = await (await ownPi({ version })).start(["--no-session"]);
    await rig.fail();
    const { checkpoint_id } = await rig.compact();
    expect(rig.requests("checkpoint")[0].text).toContain(FAILURE);
    expect(await rig.review()).toMatchObject({
      status: "completed",
      checkpoint_ids: [checkpoint_id],
    });
    expect(rig.sandbox.sessions()).toEqual([]);
  });

  test("records NO_ACTIVE_MODEL and POSTMORTEM_START_FAILED when Pi has no model", async () => {
    const { sandbox, start } = await ownPi({ version });
    writeFileSync(join(sandbox.agentDir, "models.json"), '{ "providers": {} }');
    const rig = await start([], [PACKAGE]);
    for (const command of ["echo one", "echo two"]) await rig.pi.send("bash", { command });
    await expect(rig.pi.send("compact")).rejects.toThrow();
    await expect
      .poll(rig.checkpoints)
      .toMatchObject([{ reflection_status: "skipped", error_code: "NO_ACTIVE_MODEL" }]);
    expect(await rig.review()).toMatchObject({
      status: "failed",
      error_code: "POSTMORTEM_START_FAILED",
    });
    expect(rig.notices().at(-1)).toContain("/model");
  });

  test("without the addon leaves compaction alone, says so once, and its commands say how to mend it", async () => {
    const { start, sandbox } = await ownPi({ version });
    const rig = await start([], [sandbox.packageWithoutAddon()]);
    expect(rig.pi.notices()).toEqual([]);
    for (let round = 0; round < 2; round++) {
      await rig.fail();
      await rig.pi.send("compact");
    }
    expect(rig.notices()).toEqual([expect.stringContaining("checkpoints are off")]);
    await rig.pi.command("/postmortem");
    await rig.pi.command("/debrief");
    expect(rig.notices().slice(1)).toEqual([
      expect.stringMatching(/npm/),
      expect.stringMatching(/npm/),
    ]);
    expect(rig.requests().map(({ kind }) => kind)).not.toContain("review");
    expect(rig.pi.errors()).toEqual([]);
    expect(readdirSync(sandbox.cwd)).toEqual([]);
  });

  tuiTest(
    "in an 80-column terminal shows its status, a compact prompt, the path, a failure and the card",
    async () => {
      const { tui: startTui, queues, sandbox } = await ownPi({ version });
      const tui = await startTui();
      queues.agent.push(runNode("require('lamp-driver')"), { text: "The lamp is dark." });
      tui.submit("Mend the lamp.");
      await tui.waitFor("The lamp is dark.");

      const slow = gate();
      queues.checkpoint.push(() => slow.hold({ text: REFLECTION }));
      tui.submit("/compact");
      await tui.waitFor("Writing a postmortem checkpoint");
      slow.open();
      expect(await tui.waitFor("Compacted from")).not.toContain("Writing a postmortem checkpoint");

      tui.submit("/postmortem");
      const screen = await tui.waitFor(/reports\//);
      expect(screen).toMatch(/\[postmortem\] Review this task \(ctrl\+o to show the prompt\)/);
      expect(screen).not.toContain("Change Next Time");
      tui.press("C-o");
      await tui.waitFor("Visibility Limits");
      tui.press("C-o");

      queues.review.push(never);
      tui.submit("/postmortem");
      await expect.poll(() => queues.review).toEqual([]);
      tui.press("Escape");
      const codes = () =>
        sandbox
          .sessions()[0]
          .custom("agent-postmortem")
          .map(({ error_code }) => error_code);
      await expect.poll(codes).toContain("POSTMORTEM_ABORTED");

      // Pi clears its screen after a compaction, which must not take the notice with it.
      queues.checkpoint.push({ status: 429, error: "Rate limit reached" });
      tui.submit("/compact");
      await tui.waitFor(/Compacted from.*RATE_LIMIT/s);

      tui.submit("/debrief");
      await tui.waitFor(/RATE_LIMIT.*Debrief.*lamp-driver/s);
    },
  );
});
