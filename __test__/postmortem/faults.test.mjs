// Checkpoints and reviews in real Pi when the session, the process or the disk goes away under
// them.
import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { never, ownPi, REFLECTION, REPORT, readArtifact, sharedPi } from "./rig.mjs";

const CHECKPOINT = "agent-postmortem-checkpoint";
const NOBODY = 65_534;
const hasPrlimit = spawnSync("prlimit", ["--version"]).status === 0;

/** Starts a command whose end the test does not depend on. */
const fire = (promise) => void promise.catch(() => {});

const firstEntry = async (rig, role) =>
  (await rig.entries()).find((entry) => entry.message?.role === role).id;

const LEAVE = {
  "/new": (rig) => rig.pi.send("new_session"),
  "/fork": async (rig) => rig.pi.send("fork", { entryId: await firstEntry(rig, "user") }),
  "/tree": async (rig) => rig.pi.command(`/probe-tree ${await firstEntry(rig, "toolResult")}`),
};

async function stallCheckpoint(rig) {
  rig.reply("checkpoint", never);
  fire(rig.pi.send("compact"));
  const request = await rig.waitForRequest("checkpoint", rig.requests("checkpoint").length);
  await expect.poll(async () => (await rig.entries()).at(-1).type).toBe("compaction");
  return request;
}

function stallReview(rig) {
  rig.reply("review", { text: "Half a rep", stallMs: 600_000 });
  fire(rig.pi.command("/postmortem"));
  return rig.waitForRequest("review", rig.requests("review").length);
}

/**
 * Fails a compaction while its reflection stalls. Pi is then idle, and lets the user do anything.
 */
async function strandCheckpoint(rig) {
  rig.reply("summary", { status: 400, error: "No summary today" });
  rig.reply("checkpoint", never);
  await expect(rig.pi.send("compact")).rejects.toThrow("No summary today");
  return rig.waitForRequest("checkpoint");
}

describe.each(PI_VERSIONS)("faults in Pi %s", (version) => {
  const begin = sharedPi(version);

  test.each(["/new", "/fork"])(
    "%s during a checkpoint ends it, in the session that is left",
    async (command) => {
      const rig = await begin();
      await rig.fail();
      const old = await rig.sessionFile();
      const request = await stallCheckpoint(rig);
      await LEAVE[command](rig);

      expect(old().custom(CHECKPOINT)).toMatchObject([
        { status: "BOUND", error_code: "USER_ABORT" },
      ]);
      await expect.poll(() => request.aborted).toBe(true);
      await rig.pi.prompt("Hello again.");
      expect(await rig.checkpoints()).toEqual([]);
    },
  );

  test.each(["/tree", "/reload"])(
    "%s ends a checkpoint that has outlived its compaction",
    async (command) => {
      const rig = await begin();
      await rig.fail();
      const leaf = (await rig.entries()).at(-1).id;
      const request = await strandCheckpoint(rig);
      await (LEAVE[command]?.(rig) ?? rig.pi.command("/probe-reload"));

      await expect.poll(() => request.aborted).toBe(true);
      const entries = (await rig.entries()).filter((entry) => entry.customType === CHECKPOINT);
      expect(entries).toMatchObject([{ parentId: leaf, data: { status: "COMPACTION_FAILED" } }]);
      expect(await rig.review()).toMatchObject({ status: "completed" });
    },
  );

  test.each([
    ["/new", "POSTMORTEM_SESSION_CHANGED"],
    ["/fork", "POSTMORTEM_SESSION_CHANGED"],
    ["/tree", "POSTMORTEM_SESSION_CHANGED"],
  ])("%s during a review ends it as %s, where it began", async (command, error_code) => {
    const rig = await begin();
    await rig.fail();
    const old = await rig.sessionFile();
    await stallReview(rig);
    await LEAVE[command](rig);

    const [answer, record] = old().entries.slice(-2);
    expect(answer.message).toMatchObject({ role: "assistant", stopReason: "aborted" });
    expect(record).toMatchObject({
      parentId: answer.id,
      data: { error_code, artifact_status: "saved" },
    });
    expect(await rig.review()).toMatchObject({ status: "completed" });
  });

  test("/new while a review waits for the agent starts no review in either session", async () => {
    const rig = await begin();
    await rig.fail();
    const old = await rig.sessionFile();
    rig.reply("agent", never);
    await rig.pi.send("prompt", { message: "Go on." });
    fire(rig.pi.command("/postmortem"));
    await expect.poll(rig.statuses).toEqual([expect.stringContaining("waiting")]);
    await rig.pi.send("new_session");

    expect(old().custom("agent-postmortem")).toMatchObject([
      { error_code: "POSTMORTEM_SESSION_CHANGED" },
    ]);
    await rig.pi.prompt("Hello again.");
    expect(rig.requests("review")).toEqual([]);
    expect(await rig.reviews()).toEqual([]);
  });

  // Later versions refuse to reload while they are busy.
  test.runIf(version === "0.85.1")(
    "/reload ends a running checkpoint, and a running review's turn",
    async () => {
      const rig = await begin();
      await rig.fail();
      const summary = gate();
      rig.reply("summary", () => summary.hold({ text: "Summary." }));
      rig.reply("checkpoint", never);
      const compacting = rig.pi.send("compact");
      await rig.waitForRequest("checkpoint");
      await rig.pi.command("/probe-reload");
      summary.open();
      await compacting;
      expect(await rig.checkpoints()).toMatchObject([{ status: "ABANDONED" }]);

      const request = await stallReview(rig);
      await rig.pi.command("/probe-reload");
      await expect.poll(() => request.aborted).toBe(true);
      expect((await rig.entries()).at(-1).data).toMatchObject({
        error_code: "POSTMORTEM_SESSION_SHUTDOWN",
      });
    },
  );

  test("a link in the folder's place is refused, and nothing is written through it", async () => {
    const rig = await begin();
    const target = join(rig.sandbox.root, "elsewhere");
    mkdirSync(target);
    symlinkSync(target, rig.folder, "junction");
    await rig.fail();
    expect(await rig.compact()).toMatchObject({
      status: "BOUND",
      error_code: "ARTIFACT_WRITE_FAILURE",
    });
    expect(await rig.review()).toMatchObject({
      artifact_status: "failed",
      artifact_error: expect.stringMatching(/link/),
    });
    expect(readdirSync(target)).toEqual([]);
  });

  test("an exit during a checkpoint or a review is prompt, clean and recorded", async () => {
    const { start, sandbox } = await ownPi({ version });
    for (const stall of [stallCheckpoint, stallReview]) {
      const rig = await start(["-c"]);
      await rig.fail();
      await stall(rig);
      expect(await rig.pi.stop()).toMatchObject({ code: 0, stderr: "" });
    }
    const [session] = sandbox.sessions();
    expect(session.custom(CHECKPOINT)).toMatchObject([
      { status: "BOUND", error_code: "USER_ABORT" },
    ]);
    expect(session.custom("agent-postmortem")).toMatchObject([
      { error_code: "POSTMORTEM_SESSION_SHUTDOWN" },
    ]);
  });

  test("after SIGKILL at each step no entry is lost, no file is torn, and tools and /postmortem work", async () => {
    const steps = {
      async "both requests are in flight"(rig) {
        rig.reply("summary", never);
        rig.reply("checkpoint", never);
        fire(rig.pi.send("compact"));
        await Promise.all([rig.waitForRequest("summary"), rig.waitForRequest("checkpoint")]);
      },
      async "the checkpoint is saved and not bound"(rig) {
        const saved = () =>
          rig.files("checkpoints").filter((name) => /^[\w-]+\.md$/.test(name)).length;
        const before = saved();
        rig.reply("summary", never);
        fire(rig.pi.send("compact"));
        await Promise.all([rig.waitForRequest("summary"), expect.poll(saved).toBe(before + 1)]);
      },
      "the compaction is saved and the checkpoint is not": stallCheckpoint,
      "the review is being answered": stallReview,
      async "the answer is saved and the report is not"(rig) {
        await rig.pi.command("/probe-die-at agent_end");
        fire(rig.pi.command("/postmortem"));
        await rig.pi.exited;
      },
    };
    const { start } = await ownPi({ version });
    let rig = await start();
    await rig.fail();
    const { tools } = rig.requests("agent")[0];
    for (const [step, reach] of Object.entries(steps)) {
      const entries = await rig.entries();
      await reach(rig);
      rig.pi.child.kill("SIGKILL");
      await rig.pi.exited;

      rig = await start(["-c"]);
      expect((await rig.entries()).slice(0, entries.length), step).toEqual(entries);
      await rig.fail();
      expect(rig.requests("agent")[0].tools, step).toEqual(tools);
      const result = (await rig.entries()).findLast(
        (entry) => entry.message?.role === "toolResult",
      );
      expect(result.message.content[0].text, step).toContain("Cannot find module");
      expect(await rig.review(), step).toMatchObject({
        status: "completed",
        artifact_status: "saved",
      });
      for (const [folder, text] of Object.entries({ checkpoints: REFLECTION, reports: REPORT })) {
        for (const name of rig.files(folder))
          expect(readArtifact(join(rig.folder, folder, name)).body).toContain(text);
      }
    }
  });

  test("two Pi processes in one folder keep their files apart", async () => {
    const { start, queues } = await ownPi({ version });
    const rigs = await Promise.all([start(), start()]);
    for (const rig of rigs) await rig.fail();
    // Both replies go out together, so that both processes create the folder at once.
    const together = gate();
    queues.checkpoint.push(
      () => together.hold({ text: "One." }),
      () => together.open() ?? { text: "Two." },
    );
    const checkpoints = await Promise.all(rigs.map((rig) => rig.compact()));
    const reviews = await Promise.all(rigs.map((rig) => rig.review()));

    expect(reviews.map((review) => review.checkpoint_ids)).toEqual(
      checkpoints.map((saved) => [saved.checkpoint_id]),
    );
    expect(rigs[0].files("checkpoints")).toHaveLength(2);
    expect(rigs[0].files("reports")).toHaveLength(2);
  });

  test.skipIf(process.platform === "win32")(
    "a read-only folder or a full disk is recorded and told",
    async () => {
      const { start, sandbox } = await ownPi({ version });
      const rig = await start(["--no-session"]);
      async function expectUnsaved(cause) {
        const unsaved = { artifact_status: "failed", artifact_error: expect.stringMatching(cause) };
        const long = "A long reflection. ".repeat(2000);
        await rig.pi.prompt("Go on.");
        rig.reply("checkpoint", { text: long });
        expect(await rig.compact()).toMatchObject({
          status: "BOUND",
          error_code: "ARTIFACT_WRITE_FAILURE",
          ...unsaved,
        });
        expect(rig.notices().at(-1)).toMatch(cause);
        rig.reply("review", { text: long });
        expect(await rig.review()).toMatchObject({
          report: expect.stringContaining("A long reflection."),
          ...unsaved,
        });
        expect(rig.notices().at(-1)).toMatch(cause);
        expect([...rig.files("checkpoints"), ...rig.files("reports")]).toEqual([]);
      }

      // Root may write anywhere, so Pi becomes another user, once it has loaded all that it needs.
      const isRoot = process.getuid() === 0;
      await rig.pi.prompt("Hello.");
      await rig.pi.command("/debrief");
      if (isRoot) {
        const paths = ["", ...readdirSync(sandbox.root, { recursive: true })];
        for (const path of paths) chownSync(join(sandbox.root, path), NOBODY, NOBODY);
        await rig.pi.command(`/probe-as-user ${NOBODY}`);
      }
      chmodSync(sandbox.cwd, 0o555);
      await expectUnsaved(/permission denied/i);
      chmodSync(sandbox.cwd, 0o755);
      if (isRoot) await rig.pi.command("/probe-as-user 0");

      if (!hasPrlimit) return;
      await rig.pi.command("/probe-ignore-signal SIGXFSZ");
      expect(spawnSync("prlimit", [`--pid=${rig.pi.child.pid}`, "--fsize=8192"]).status).toBe(0);
      await expectUnsaved(/too large/i);
    },
  );
});
