// `/postmortem` and `/debrief` in real Pi: the turn, its record, and each way in which a review
// fails.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { FAILURE, never, REPORT, readArtifact, sharedPi } from "./rig.mjs";

const OVERFLOW = { status: 400, error: "This model's maximum context length is 100000 tokens." };

describe.each(PI_VERSIONS)("a review in Pi %s", (version) => {
  const begin = sharedPi(version);

  test("is given the checkpoint for that turn only, and saves a report", async () => {
    const rig = await begin();
    await rig.fail();
    const checkpoint = await rig.compact();
    await rig.pi.prompt("Go on.");
    const record = await rig.review();
    await rig.pi.prompt("Thanks.");

    const [before, during, after] = rig.requests().slice(-3);
    expect([before, during, after].map(({ text }) => text.includes("Reflection on"))).toEqual([
      false,
      true,
      false,
    ]);
    expect(after.text).toContain("Review of the lighthouse task.");

    const entries = await rig.entries();
    const at = entries.findIndex((entry) => entry.customType === "agent-postmortem-request");
    expect(entries[at]).toMatchObject({
      type: "custom_message",
      details: { request_id: record.request_id },
    });
    expect(entries[at + 2].data).toEqual(record);
    expect(record).toMatchObject({
      schema_version: "agent-postmortem-v1",
      trigger: "manual",
      status: "completed",
      artifact_status: "saved",
      report: expect.stringContaining(REPORT),
      model: { provider: "mock", id: "m1" },
      session_file: (await rig.pi.send("get_state")).sessionFile,
      assistant_stop_reason: "stop",
      response_entry_id: entries[at + 1].id,
      compactions_during_postmortem: 0,
      checkpoint_ids: [checkpoint.checkpoint_id],
      context: {
        compaction_count: 1,
        latest_compaction_id: checkpoint.compaction_id,
        context_window: 100_000,
      },
    });

    const name = `${record.started_at.replace(/[:.]/g, "-")}_${record.request_id}.md`;
    const path = join(rig.folder, "reports", name);
    const { fields, body } = readArtifact(path);
    expect(fields).toMatchObject({ schema: "agent-postmortem-v1", request_id: record.request_id });
    expect(fields).not.toHaveProperty("report");
    expect(body).toContain(REPORT);
    expect(body).toMatch(/^#+ Evidence$/m);
    const announcement = expect.stringMatching(/mock.*--postmortem-no-evidence/s);
    expect(rig.notices()).toEqual([announcement, expect.stringContaining(path)]);
    expect(rig.statuses().at(-1)).toBeUndefined();
  });

  test("keeps the tools and the prefix of the request before it, so that the provider's cache holds", async () => {
    const rig = await begin();
    await rig.fail();
    await rig.review();
    await rig.pi.prompt("Thanks.");

    const [before, during, after] = rig.requests().slice(-3);
    const { messages, ...parameters } = before.body;
    expect(during.body).toMatchObject(parameters);
    expect(during.body.messages.slice(0, messages.length)).toEqual(messages);
    expect(during.body.messages.slice(messages.length).map(({ role }) => role)).toEqual([
      "assistant",
      "user",
      "user",
    ]);
    expect(after.body.tools).toEqual(before.body.tools);
  });

  test.each([
    ["a tool", call("write", { path: "planted.txt", content: "x" })],
    ["an unknown tool", call("no_such_tool")],
    ["the reset tool", call("reset_context", { reason: "Start over" })],
  ])(
    "ends as POSTMORTEM_TOOL_CALL when the model calls %s, which does not run",
    async (_name, reply) => {
      const rig = await begin();
      await rig.fail();
      const { sessionId } = await rig.pi.send("get_state");
      rig.reply("review", reply);
      expect(await rig.review()).toMatchObject({
        status: "failed",
        error_code: "POSTMORTEM_TOOL_CALL",
      });
      expect(rig.requests("review")).toHaveLength(1);
      expect(existsSync(join(rig.sandbox.cwd, "planted.txt"))).toBe(false);
      expect((await rig.entries()).at(-1).customType).toBe("agent-postmortem");

      rig.reply("agent", call("write", { path: `${sessionId}.txt`, content: "x" }));
      await rig.pi.prompt("Write the file.");
      expect(existsSync(join(rig.sandbox.cwd, `${sessionId}.txt`))).toBe(true);
      expect(await rig.pi.send("get_state")).toMatchObject({ sessionId });
    },
  );

  test.each([
    ["POSTMORTEM_MODEL_ERROR", { status: 500, error: "The server fell over" }],
    ["POSTMORTEM_EMPTY_RESPONSE", { text: "" }],
    ["POSTMORTEM_TRUNCATED", { text: "Half a rep", finish: "length", usage: { output: 16_000 } }],
  ])("ends as %s, and still makes a report", async (error_code, reply) => {
    const rig = await begin();
    await rig.fail();
    rig.reply("review", reply);
    const record = await rig.review();
    expect(record).toMatchObject({ status: "failed", error_code, artifact_status: "saved" });
    expect(readArtifact(rig.pathOf(record)).fields.error_code).toBe(error_code);
    expect(rig.pi.ui("notify").at(-1)).toMatchObject({ notifyType: "error" });
    expect(rig.notices().at(-1)).toContain(rig.pathOf(record));
  });

  test("ends as POSTMORTEM_ABORTED on Esc", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("review", never);
    const reviewing = rig.review();
    await rig.waitForRequest("review");
    await rig.pi.send("abort");
    expect(await reviewing).toMatchObject({
      status: "cancelled",
      error_code: "POSTMORTEM_ABORTED",
    });
    expect(rig.pi.ui("notify").at(-1)).toMatchObject({ notifyType: "warning" });
  });

  test.runIf(version !== "0.85.1")(
    "ends as POSTMORTEM_REQUEST_NOT_DELIVERED when the turn cannot start",
    async () => {
      const rig = await begin();
      await rig.fail();
      await rig.pi.command("/probe-break-start");
      expect(await rig.review()).toMatchObject({
        status: "failed",
        error_code: "POSTMORTEM_REQUEST_NOT_DELIVERED",
      });
      // Pi reports the other extension's damage, and nothing of ours.
      const [error] = rig.pi.errors();
      expect(error).toMatchObject({ event: "send_message" });
      rig.pi.events.splice(rig.pi.events.indexOf(error), 1);
    },
  );

  test("gives its material to Pi's retry too", async () => {
    const rig = await begin({ retry: { enabled: true, baseDelayMs: 1 } });
    await rig.fail();
    await rig.compact();
    rig.reply("review", { status: 503, error: "Service unavailable" });
    expect(await rig.review()).toMatchObject({ status: "completed" });
    expect(rig.requests("review").map(({ text }) => text.includes("Reflection on"))).toEqual([
      true,
      true,
    ]);
  });

  test("survives an overflow, whose compaction makes no checkpoint request", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("review", OVERFLOW);
    expect(await rig.review()).toMatchObject({
      status: "completed",
      compactions_during_postmortem: 1,
    });
    const [first, second] = rig.requests("review");
    expect(second.body.messages.slice(-2)).toEqual(first.body.messages.slice(-2));
    const { body } = readArtifact(rig.pathOf((await rig.reviews())[0]));
    expect(body).toMatch(/^> \*\*Pi compacted .* only Pi's summary/m);
    expect(await rig.checkpoints()).toMatchObject([
      { status: "BOUND", reflection_status: "skipped" },
    ]);
    expect(rig.requests("checkpoint")).toEqual([]);
  });

  // Pi 0.85 does not compact before a turn that an extension starts.
  test.runIf(version !== "0.85.1").each([
    [{}, true, "a transcript and Pi's summary"],
    [{ "postmortem-no-evidence": true }, false, "only Pi's summary"],
  ])("says what Pi compacted just before its request, with %j", async (debrief, isShown, seen) => {
    const rig = await begin({ debrief });
    await rig.fail();
    await rig.pi.send("set_auto_compaction", { enabled: false });
    rig.reply("agent", { text: "Full.", usage: { input: 95_000 } });
    await rig.pi.prompt("Go on.");
    await rig.pi.send("set_auto_compaction", { enabled: true });
    const record = await rig.review();

    expect(record).toMatchObject({ status: "completed", compactions_during_postmortem: 1 });
    expect(rig.requests().map(({ kind }) => kind)).toContain("summary");
    expect(rig.requests("review")[0].text.includes(FAILURE)).toBe(isShown);
    const [top] = readArtifact(rig.pathOf(record)).body.split("## Outcome");
    expect(top).toMatch(new RegExp(`Pi compacted .* lines 2 to \\d+ .* the model saw ${seen}`));
  });

  test("that fills the window makes its compaction CHECKPOINT_SKIPPED_FINAL_POSTMORTEM", async () => {
    const rig = await begin();
    await rig.fail();
    rig.reply("review", { text: REPORT, usage: { input: 95_000 } });
    expect(await rig.review()).toMatchObject({
      status: "completed",
      compactions_during_postmortem: 1,
    });
    expect(await rig.checkpoints()).toMatchObject([
      { error_code: "CHECKPOINT_SKIPPED_FINAL_POSTMORTEM" },
    ]);
  });

  test.each(["steer", "follow_up"])(
    "keeps its own answer as the report when a %s message follows",
    async (type) => {
      const rig = await begin();
      await rig.fail();
      await rig.compact();
      const slow = gate();
      rig.reply("review", () => slow.hold({ text: REPORT }));
      rig.reply("agent", call("write", { path: `${type}.txt`, content: "x" }), {
        text: "It is noon.",
      });
      const reviewing = rig.review();
      await rig.waitForRequest("review");
      const from = rig.pi.events.length;
      await rig.pi.send(type, { message: "Note the time." });
      slow.open();
      await rig.pi.waitFor("agent_settled", { from });

      expect(await reviewing).toMatchObject({
        status: "completed",
        report: expect.stringContaining(REPORT),
      });
      expect(rig.requests("agent").at(-2).text).not.toContain("Reflection on");
      expect(existsSync(join(rig.sandbox.cwd, `${type}.txt`))).toBe(true);
    },
  );

  test("ends as POSTMORTEM_INTERLEAVED_MESSAGE when a message gets in before its answer", async () => {
    const rig = await begin({ retry: { enabled: true, baseDelayMs: 1 } });
    await rig.fail();
    const slow = gate();
    rig.reply("review", () => slow.hold({ status: 503, error: "Service unavailable" }));
    rig.reply("agent", { text: "It is noon." });
    const reviewing = rig.review();
    await rig.waitForRequest("review");
    const from = rig.pi.events.length;
    await rig.pi.send("steer", { message: "What time is it?" });
    slow.open();
    await rig.pi.waitFor("agent_settled", { from });

    const record = await reviewing;
    expect(record).toMatchObject({
      status: "cancelled",
      error_code: "POSTMORTEM_INTERLEAVED_MESSAGE",
    });
    expect(JSON.stringify(record) + readFileSync(rig.pathOf(record), "utf8")).not.toContain(
      "It is noon.",
    );
    expect(await rig.pi.send("get_last_assistant_text")).toEqual({ text: "It is noon." });
  });

  test("waits for a running agent, whose tools still work, and is not queued twice", async () => {
    const rig = await begin();
    const slow = gate();
    rig.reply("agent", () => slow.hold(call("write", { path: "while-waiting.txt", content: "x" })));
    await rig.pi.send("prompt", { message: "Write the file." });
    await rig.waitForRequest("agent");
    const reviewing = rig.review();
    await rig.pi.command("/postmortem");
    expect(rig.notices()).toEqual([expect.stringContaining("already")]);
    expect(rig.statuses()).toEqual([expect.stringContaining("waiting")]);
    slow.open();

    expect(await reviewing).toMatchObject({ status: "completed" });
    expect(rig.requests().map(({ kind }) => kind)).toEqual(["agent", "agent", "review"]);
    expect(existsSync(join(rig.sandbox.cwd, "while-waiting.txt"))).toBe(true);
    expect(await rig.reviews()).toHaveLength(1);
  });

  test("waits for a compaction, and is given its checkpoint", async () => {
    const rig = await begin();
    await rig.fail();
    const slow = gate();
    rig.reply("checkpoint", () => slow.hold({ text: "Late reflection." }));
    const compacting = rig.compact();
    await rig.waitForRequest("checkpoint");
    const reviewing = rig.review();
    await expect.poll(rig.statuses).toContainEqual(expect.stringContaining("waiting"));
    slow.open();
    expect((await reviewing).checkpoint_ids).toEqual([(await compacting).checkpoint_id]);
  });

  test("can be repeated, and each review makes a report of its own", async () => {
    const rig = await begin();
    await rig.fail();
    await rig.compact();
    const records = [await rig.review(), await rig.review()];
    expect(rig.files("reports")).toEqual(records.map((record) => basename(record.artifact_path)));
    expect(rig.requests("review")[1].text.match(/Reflection on/g)).toHaveLength(1);
  });

  test("that is waiting is dropped by a reset, with a notice", async () => {
    const rig = await begin();
    const slow = gate();
    rig.reply("agent", () => slow.hold(call("reset_context", { reason: "Wrong track" })));
    await rig.pi.send("prompt", { message: "Mend the lamp." });
    await rig.waitForRequest("agent");
    const from = rig.pi.events.length;
    const reviewing = rig.pi.command("/postmortem");
    await expect.poll(rig.statuses).toEqual([expect.stringContaining("waiting")]);
    slow.open();
    await reviewing;
    await rig.pi.waitFor((event) => event.method === "set_editor_text", { from });

    expect(rig.notices()).toContainEqual(expect.stringContaining("dropped"));
    expect(rig.requests("review")).toEqual([]);
    expect(rig.files("reports")).toEqual([]);
  });

  test("that calls a failing task a success is contradicted at the top, and to the user", async () => {
    const rig = await begin();
    rig.sandbox.write("lamp.test.js", "throw new Error('The lamp is dark')");
    rig.reply("agent", call("bash", { command: "node --test lamp.test.js" }));
    await rig.pi.prompt("Mend the lighthouse lamp.");
    rig.reply("review", { text: "## Outcome\n\nSuccess: the lamp is lit." });
    const record = await rig.review();

    expect(record).toMatchObject({ outcome: "failing", model_verdict: "succeeded" });
    const [outcome, , verdict] = readArtifact(rig.pathOf(record)).body.split("\n");
    // The agent edited nothing, so the failure is old.
    expect(outcome).toMatch(
      /^> \*\*Outcome: failing, as it did before\.\*\* `node --test lamp\.test\.js` failed/,
    );
    expect(verdict).toContain("**The model's verdict: succeeded.** **The two disagree.**");
    expect(rig.notices().at(-1)).toContain("a check was still failing");
  });

  test("/debrief page saves the session's page with its newest report, again and again", async () => {
    const rig = await begin();
    await rig.fail();
    await rig.pi.command("/debrief page");
    await rig.review();
    await rig.pi.command("/debrief page");

    const [name, ...others] = rig.files("pages");
    const path = join(rig.folder, "pages", name);
    expect([rig.notices().at(-1), others]).toEqual([`Page saved: ${path}`, []]);
    expect(readFileSync(path, "utf8")).toContain("Review of the lighthouse task.");
  });

  test("takes no arguments", async () => {
    const rig = await begin();
    await rig.pi.command("/postmortem the lamp");
    expect(rig.notices()).toEqual([expect.stringMatching(/^Usage: \/postmortem/)]);
    expect(rig.requests()).toEqual([]);
    expect(await rig.reviews()).toEqual([]);
  });

  test("/debrief shows the findings with no request, and no model sees its card", async () => {
    const rig = await begin();
    for (let turn = 0; turn < 3; turn++) await rig.fail();
    const requestCount = rig.requests().length;
    await rig.pi.command("/debrief");
    const card = rig.notices().at(-1);
    expect(card).toMatch(/Repeated failure.*3 tool calls, 3 failures/s);
    expect(card).toContain(FAILURE);
    expect(rig.requests()).toHaveLength(requestCount);

    await rig.pi.prompt("Go on.");
    const [before, after] = rig.requests().slice(-2);
    expect(after.body.messages).toHaveLength(before.body.messages.length + 2);
  });

  test("/debrief works in a session that has no file yet", async () => {
    const rig = await begin();
    await rig.pi.command("/debrief");
    expect(rig.pi.ui("notify").at(-1)).toMatchObject({ notifyType: "info" });
    expect(await rig.records("debrief-card")).toHaveLength(1);
  });
});
