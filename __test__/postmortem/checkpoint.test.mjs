// Checkpoints in real Pi: the request, the record, the file, and each way in which one is skipped
// or fails.
import { createHash } from "node:crypto";
import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { FAILURE, never, REFLECTION, readArtifact, runNode, sharedPi } from "./rig.mjs";

const OVERFLOW = { status: 400, error: "This model's maximum context length is 100000 tokens." };

describe.each(PI_VERSIONS)("a checkpoint in Pi %s", (version) => {
  const begin = sharedPi(version, { provider: { headers: { "x-team": "keepers" } } });

  test("is bound to its compaction, saved, and kept out of the task's context", async () => {
    const rig = await begin();
    await rig.fail();
    await rig.pi.send("set_thinking_level", { level: "high" });
    const record = await rig.compact();
    const compaction = (await rig.entries()).find((entry) => entry.type === "compaction");

    expect(record).toMatchObject({
      schema_version: "agent-postmortem-checkpoint-v1",
      status: "BOUND",
      reflection_status: "completed",
      artifact_status: "saved",
      session_id: (await rig.pi.send("get_state")).sessionId,
      workspace: rig.sandbox.cwd,
      segment_leaf_id: compaction.parentId,
      compaction_id: compaction.id,
      first_kept_entry_id: compaction.firstKeptEntryId,
      tokens_before: compaction.tokensBefore,
      reason: "manual",
      will_retry: false,
      model: { provider: "mock", id: "m1" },
      session_thinking_level: "high",
      reasoning_effort: "high",
      usage: { input: 100, output: 10 },
      input: {
        fits_budget: true,
        max_output_tokens: 8192,
        timeout_ms: 180_000,
        estimator: "byte-class",
      },
    });
    const { fields, body } = readArtifact(
      join(rig.folder, "checkpoints", `${record.checkpoint_id}.md`),
    );
    expect(body.trim()).toBe(REFLECTION);
    expect(createHash("sha256").update(body).digest("hex")).toBe(record.report_sha256);
    expect(fields).toMatchObject({
      checkpoint_id: record.checkpoint_id,
      binding_status_at_write: "PENDING_COMPACTION",
    });
    expect(fields).not.toHaveProperty("status");
    if (process.platform !== "win32") expect(statSync(rig.pathOf(record)).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(rig.folder, ".gitignore"), "utf8")).toMatch(/^\*$/m);

    const [request, ...others] = rig.requests("checkpoint");
    expect(others).toEqual([]);
    expect(request.text).toContain(FAILURE);
    expect(request.body).toMatchObject({ reasoning_effort: "high", max_completion_tokens: 8192 });
    expect(request.headers).toMatchObject({
      authorization: "Bearer mock-key",
      "x-team": "keepers",
    });
    expect(rig.statuses()).toEqual([expect.stringContaining("checkpoint"), undefined]);
    expect(rig.notices()).toEqual([]);

    await rig.pi.prompt("Go on.");
    expect(rig.requests("agent").at(-1).text).not.toContain("Reflection on");
    expect(JSON.stringify(await rig.entries())).not.toContain("Reflection on");
  });

  test("is in flight while Pi's summary is", async () => {
    const rig = await begin();
    await rig.fail();
    const [summaryCame, checkpointCame] = [gate(), gate()];
    // Each is answered only once the other has come, so one after the other would never end.
    rig.reply("summary", () => summaryCame.open() ?? checkpointCame.hold({ text: "Summary." }));
    rig.reply("checkpoint", () => checkpointCame.open() ?? summaryCame.hold({ text: REFLECTION }));
    expect(await rig.compact()).toMatchObject({ status: "BOUND", reflection_status: "completed" });
  });

  test("covers only its own segment at a threshold compaction, and is told the previous summary", async () => {
    const rig = await begin();
    await rig.fail();
    const first = await rig.compact();
    rig.reply("agent", runNode("require('lens-motor')"), {
      text: "Done.",
      usage: { input: 95_000 },
    });
    await rig.pi.prompt("Now the lens.");

    const second = (await rig.checkpoints())[1];
    expect(second).toMatchObject({
      reason: "threshold",
      status: "BOUND",
      reflection_status: "completed",
    });
    expect(second.compaction_id).not.toBe(first.compaction_id);
    const { text } = rig.requests("checkpoint")[1];
    expect(text).toContain("Cannot find module 'lens-motor'");
    expect(text).toContain("Summary.");
    expect(text).not.toContain(FAILURE);
  });

  test.runIf(version !== "0.85.1")("adds its cost to the session's totals", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("checkpoint", { text: REFLECTION, usage: { input: 3_000_000, output: 0 } });
    await rig.compact();
    expect((await rig.pi.send("get_session_stats")).cost).toBeCloseTo(3, 2);
  });

  test.each([
    ["RATE_LIMIT", { status: 429, error: "Rate limit reached" }],
    ["MODEL_ERROR", { status: 500, error: "The server fell over" }],
    ["EMPTY_RESPONSE", { text: " \n" }],
    ["TOOL_CALL_REJECTED", call("write", { path: "planted.txt", content: "x" })],
    ["TRUNCATED_RESPONSE", { text: "", finish: "length" }],
  ])(
    "records %s with one request and one notice, and the compaction succeeds",
    async (error_code, reply) => {
      const rig = await begin();
      await rig.fail();
      rig.reply("checkpoint", reply);
      expect(await rig.compact()).toMatchObject({
        status: "BOUND",
        reflection_status: "failed",
        error_code,
      });
      expect(rig.requests("checkpoint")).toHaveLength(1);
      expect(rig.notices()).toHaveLength(1);
      expect(rig.statuses().at(-1)).toBeUndefined();
    },
  );

  test("that is cut off is saved but not reviewed; the review gets the segment's failure instead", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("checkpoint", { text: "Half a thou", finish: "length" });
    const record = await rig.compact();
    expect(record).toMatchObject({ error_code: "TRUNCATED_RESPONSE", artifact_status: "saved" });
    expect(readArtifact(rig.pathOf(record)).body).toContain("Half a thou");

    expect((await rig.review()).checkpoint_ids).toEqual([]);
    expect(rig.requests("review")[0].text).not.toContain("Half a thou");
    expect(rig.requests("review")[0].text).toContain(FAILURE);
  });

  test("hangs up on a model that stalls, and records MODEL_TIMEOUT", async () => {
    const rig = await begin({ debrief: { "postmortem-checkpoint-timeout-ms": 1000 } });
    await rig.fail();
    rig.reply("checkpoint", { text: "Half", stallMs: 600_000 });
    expect(await rig.compact()).toMatchObject({ status: "BOUND", error_code: "MODEL_TIMEOUT" });
    await expect.poll(() => rig.requests("checkpoint")[0].aborted).toBe(true);
    expect(rig.notices()).toHaveLength(1);
  });

  test("times out even if the provider ignores the signal", async () => {
    const debrief = {
      "postmortem-checkpoint-model": "probe/deaf",
      "postmortem-checkpoint-timeout-ms": 20,
    };
    const rig = await begin({ debrief });
    await rig.fail();
    expect(await rig.compact()).toMatchObject({ status: "BOUND", error_code: "MODEL_TIMEOUT" });
  });

  test("ends on Esc even if the provider ignores the signal, and a finished summary is kept", async () => {
    const rig = await begin({ debrief: { "postmortem-checkpoint-model": "probe/deaf" } });
    await rig.fail();
    const compacting = rig.compact();
    await expect.poll(async () => (await rig.entries()).at(-1).type).toBe("compaction");
    await rig.pi.send("abort");
    expect(await compacting).toMatchObject({
      status: "BOUND",
      reflection_status: "failed",
      error_code: "USER_ABORT",
    });
  });

  test("ends with the compaction when Esc comes before the summary", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("summary", never);
    rig.reply("checkpoint", never);
    const compacting = expect(rig.pi.send("compact")).rejects.toThrow();
    const request = await rig.waitForRequest("checkpoint");
    await rig.pi.send("abort");
    await compacting;
    await expect
      .poll(rig.checkpoints)
      .toMatchObject([{ status: "COMPACTION_FAILED", error_code: "USER_ABORT" }]);
    await expect.poll(() => request.aborted).toBe(true);
  });

  test("is paid for once when the compaction fails three times", async () => {
    const rig = await begin();
    await rig.fail();
    for (let attempt = 0; attempt < 3; attempt++) {
      rig.reply("summary", { status: 400, error: "No summary today" });
      await expect(rig.pi.send("compact")).rejects.toThrow("No summary today");
    }
    const record = await rig.compact();

    expect(rig.requests("checkpoint")).toHaveLength(1);
    const failed = {
      status: "COMPACTION_FAILED",
      compaction_error: expect.stringContaining("No summary today"),
    };
    expect(await rig.checkpoints()).toMatchObject([failed, failed, failed, { status: "BOUND" }]);
    expect((await rig.review()).checkpoint_ids).toEqual([record.checkpoint_id]);
    expect(rig.requests("review")[0].text).toContain("Reflection on");
  });

  test("is paid for once when the user retries before the first reflection has come", async () => {
    const rig = await begin();
    await rig.fail();
    const slow = gate();
    rig.reply("summary", { status: 400, error: "No summary today" });
    rig.reply("checkpoint", () => slow.hold({ text: REFLECTION }));
    await expect(rig.pi.send("compact")).rejects.toThrow("No summary today");
    const from = rig.pi.events.length;
    const second = rig.compact();
    await rig.pi.waitFor("compaction_start", { from });
    slow.open();

    expect(await second).toMatchObject({ status: "BOUND", reflection_status: "completed" });
    expect(rig.requests("checkpoint")).toHaveLength(1);
  });

  test("of a failed compaction does not hold up the compaction of a longer segment", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("summary", { status: 400, error: "No summary today" });
    rig.reply("checkpoint", never);
    await expect(rig.pi.send("compact")).rejects.toThrow("No summary today");
    const stalled = await rig.waitForRequest("checkpoint");
    await rig.fail("lens-motor");

    expect(await rig.compact()).toMatchObject({ status: "BOUND", reflection_status: "completed" });
    expect(rig.requests("checkpoint")[1].text).toMatch(/lamp-driver.*lens-motor/s);
    await expect.poll(() => stalled.aborted).toBe(true);
  });

  test("is paid for once when a threshold compaction fails and Pi tries again", async () => {
    const rig = await begin();
    rig.reply("summary", { status: 400, error: "No summary today" });
    rig.reply("agent", runNode("require('lamp-driver')"), {
      text: "Done.",
      usage: { input: 95_000 },
    });
    await rig.pi.prompt("Mend the lamp.");
    await rig.pi.prompt("Go on.");
    const completed = { reason: "threshold", reflection_status: "completed" };
    const statuses = ["COMPACTION_FAILED", "BOUND"];
    expect(await rig.checkpoints()).toMatchObject(
      statuses.map((status) => ({ ...completed, status })),
    );
    expect(rig.requests("checkpoint")).toHaveLength(1);
  });

  // Windows would fill the disk, where other systems leave a hole in the file.
  test.skipIf(process.platform === "win32")(
    "records PARSE_FAILURE when the session is past the limit",
    async () => {
      const rig = await begin();
      await rig.fail();
      truncateSync((await rig.pi.send("get_state")).sessionFile, 5 * 2 ** 30);
      const error = expect.stringContaining("4 GiB");
      expect(await rig.compact()).toMatchObject({
        status: "BOUND",
        error_code: "PARSE_FAILURE",
        error,
      });
      expect(rig.notices()).toEqual([error]);
      expect(await rig.review()).toMatchObject({ error_code: "POSTMORTEM_START_FAILED", error });
      expect(rig.requests().map(({ kind }) => kind)).toEqual(["agent", "agent", "summary"]);
    },
  );

  test("is recorded when another extension cancels the compaction", async () => {
    const rig = await begin();
    await rig.fail();
    await rig.pi.command("/probe-cancel-compactions");
    rig.reply("checkpoint", never);
    await expect(rig.pi.send("compact")).rejects.toThrow("cancelled");
    expect(await rig.checkpoints()).toMatchObject([{ status: "COMPACTION_FAILED" }]);
  });

  test("is skipped on an overflow, for good, and the review gets that segment", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("agent", OVERFLOW);
    await rig.pi.prompt("Go on.");
    const skipped = {
      status: "BOUND",
      reflection_status: "skipped",
      error_code: "CHECKPOINT_SKIPPED_OVERFLOW",
    };
    expect(await rig.checkpoints()).toMatchObject([
      { ...skipped, reason: "overflow", will_retry: true },
    ]);

    await rig.review();
    expect(rig.requests("checkpoint")).toEqual([]);
    expect(rig.requests("review")[0].text).toContain(FAILURE);
  });

  test.each([
    ["CHECKPOINT_DISABLED", { "postmortem-no-checkpoints": true }],
    ["CONTEXT_BUDGET_EXHAUSTED", { "postmortem-checkpoint-max-input-tokens": 10 }],
  ])("is skipped as %s with no request and no file", async (error_code, debrief) => {
    const rig = await begin({ debrief });
    await rig.fail();
    const skipped = {
      status: "BOUND",
      reflection_status: "skipped",
      artifact_status: "not_written",
      error_code,
    };
    expect(await rig.compact()).toMatchObject(skipped);
    expect(rig.requests("checkpoint")).toEqual([]);
    expect(rig.files("checkpoints")).toEqual([]);
  });

  test("is skipped as EMPTY_SEGMENT when the segment is only a command that the user kept from the model", async () => {
    const rig = await begin();
    await rig.pi.send("bash", { command: "echo private", excludeFromContext: true });
    await rig.pi.send("bash", { command: "echo public" });
    expect(await rig.compact()).toMatchObject({
      reflection_status: "skipped",
      error_code: "EMPTY_SEGMENT",
    });
    expect(rig.requests("checkpoint")).toEqual([]);
  });

  test("records ARTIFACT_WRITE_FAILURE when a file is in the folder's place, and leaves that file alone", async () => {
    const rig = await begin();
    await rig.fail();
    writeFileSync(rig.folder, "mine");
    const unsaved = {
      artifact_status: "failed",
      artifact_error: expect.stringContaining(".agent-postmortem"),
    };
    expect(await rig.compact()).toMatchObject({
      status: "BOUND",
      error_code: "ARTIFACT_WRITE_FAILURE",
      ...unsaved,
    });
    expect(rig.notices()).toHaveLength(1);

    expect(await rig.review()).toMatchObject({
      report: expect.stringContaining("Review of"),
      ...unsaved,
    });
    expect(rig.notices().at(-1)).toContain(".agent-postmortem");
    expect(readFileSync(rig.folder, "utf8")).toBe("mine");
  });

  test.each([
    ["a key", "probe", "plain"],
    ["no key", "probe-keyless", "none"],
    ["an expired OAuth login", "probe-oauth", "renewed"],
  ])(
    "works through another extension's provider with %s, with no cache and no retry",
    async (_, provider, key) => {
      const rig = await begin({ debrief: { "postmortem-checkpoint-model": `${provider}/own` } });
      const login = { type: "oauth", access: "expired", refresh: "again", expires: 1 };
      writeFileSync(
        join(rig.sandbox.agentDir, "auth.json"),
        JSON.stringify({ "probe-oauth": login }),
      );
      await rig.pi.prompt("Mend the lamp.");
      const record = await rig.compact();
      expect(record).toMatchObject({
        model: { provider, id: "own" },
        input: { max_output_tokens: 4000 },
      });
      expect(readArtifact(rig.pathOf(record)).body).toBe(
        `Signed in with ${key}, cache none, 0 retries.`,
      );
    },
  );

  test("is given the last line of a long log, with the tool and its outcome", async () => {
    const rig = await begin({ debrief: { "postmortem-checkpoint-max-input-tokens": 5000 } });
    const log = "for (let i = 0; i < 1500; i++) console.log('compiled unit ' + i)";
    rig.reply(
      "agent",
      runNode(`${log}; console.log('error: linker ' + 'gave up'); process.exitCode = 1`),
    );
    await rig.pi.prompt("Build it.");
    await rig.compact();
    const { last } = rig.requests("checkpoint")[0];
    expect(last).toContain("error: linker gave up");
    expect(last).toMatch(/\[#\w+\].*bash.*fail/i);
    expect(last).not.toContain("compiled unit 750\n");
  });
});
