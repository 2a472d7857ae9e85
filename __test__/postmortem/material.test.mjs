// What a review is given in real Pi: which checkpoints count, abandoned attempts, citations, and no
// secrets.
import { createHash, randomUUID } from "node:crypto";
import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { FAILURE, readArtifact, sharedPi } from "./rig.mjs";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/**
 * Saves a checkpoint of the last compaction as agent-postmortem-plugin 0.2.3 does, and gives its
 * id.
 */
async function savePluginCheckpoint(rig, body, overrides = {}) {
  const compaction = (await rig.entries()).findLast((entry) => entry.type === "compaction");
  const checkpoint_id = randomUUID();
  const fields = {
    schema_version: "agent-postmortem-checkpoint-v1",
    checkpoint_id,
    session_id: (await rig.pi.send("get_state")).sessionId,
    workspace: rig.sandbox.cwd,
    segment_leaf_id: compaction.parentId,
    first_kept_entry_id: compaction.firstKeptEntryId,
    started_at: compaction.timestamp,
    completed_at: compaction.timestamp,
    reason: "manual",
    will_retry: false,
    model: { provider: "mock", id: "m1" },
    reflection_status: "completed",
    artifact_status: "saved",
    artifact_path: `.agent-postmortem/checkpoints/${checkpoint_id}.md`,
    report_sha256: sha256(body),
    input: {
      segment_messages: 3,
      truncated: false,
      estimated_tokens: 900,
      token_limit: 64_000,
      fits_budget: true,
    },
  };
  const head = Object.entries({ ...fields, binding_status_at_write: "PENDING_COMPACTION" });
  const lines = head.map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  rig.sandbox.write(fields.artifact_path, `---\n${lines.join("\n")}\n---\n\n${body}`);
  const data = { ...fields, status: "BOUND", compaction_id: compaction.id, ...overrides };
  await rig.pi.command(
    `/probe-append ${JSON.stringify({ type: "agent-postmortem-checkpoint", data })}`,
  );
  return checkpoint_id;
}

describe.each(PI_VERSIONS)("the material of a review in Pi %s", (version) => {
  const begin = sharedPi(version, { project: "灯塔 keeper's log" });
  const withoutNewCheckpoints = () => begin({ debrief: { "postmortem-no-checkpoints": true } });

  test("holds a checkpoint of agent-postmortem-plugin, even with new checkpoints turned off", async () => {
    const rig = await withoutNewCheckpoints();
    await rig.fail();
    await rig.compact();
    const id = await savePluginCheckpoint(rig, "## Goal\n\nWritten by the plugin.\n");
    const record = await rig.review();
    expect(record.checkpoint_ids).toEqual([id]);
    expect(rig.requests("review")[0].text).toContain("Written by the plugin.");
    expect(rig.pathOf(record)).toContain("灯塔 keeper's log");
    expect(readArtifact(rig.pathOf(record)).fields.workspace).toBe(rig.sandbox.cwd);
  });

  test("finds a checkpoint by its id in the current folder, whatever paths its record names", async () => {
    const rig = await withoutNewCheckpoints();
    await rig.fail();
    await rig.compact();
    const moved = {
      workspace: join(rig.sandbox.root, "old name"),
      artifact_path: "../elsewhere.md",
    };
    const id = await savePluginCheckpoint(rig, "The project was moved.", moved);
    expect((await rig.review()).checkpoint_ids).toEqual([id]);
  });

  test("has no file that a stored id points to outside the folder", async () => {
    const rig = await withoutNewCheckpoints();
    await rig.fail();
    await rig.compact();
    const outside = { checkpoint_id: "../../outside", artifact_path: "outside.md" };
    const id = await savePluginCheckpoint(rig, "Not a checkpoint.", outside);
    renameSync(join(rig.folder, "checkpoints", `${id}.md`), join(rig.sandbox.cwd, "outside.md"));
    expect(await rig.review()).toMatchObject({
      checkpoint_ids: [],
      unavailable_checkpoint_ids: ["../../outside"],
    });
    expect(rig.requests("review")[0].text).not.toContain("Not a checkpoint.");
  });

  test("ignores a record's unknown fields, and says that a newer schema needs a newer pi-debrief", async () => {
    const rig = await withoutNewCheckpoints();
    const ids = [];
    for (const fields of [
      { mood: "bright" },
      { schema_version: "agent-postmortem-checkpoint-v2" },
    ]) {
      await rig.fail();
      await rig.compact();
      ids.push(await savePluginCheckpoint(rig, "From the future.", fields));
    }
    expect(await rig.review()).toMatchObject({
      checkpoint_ids: [ids[0]],
      unavailable_checkpoint_ids: [ids[1]],
    });
    expect(rig.notices().at(-1)).toContain("newer pi-debrief");
  });

  test("leaves out a checkpoint over 2 MiB", async () => {
    const rig = await withoutNewCheckpoints();
    await rig.fail();
    await rig.compact();
    const id = await savePluginCheckpoint(rig, "Far too long. ".repeat(160_000));
    expect(await rig.review()).toMatchObject({
      checkpoint_ids: [],
      unavailable_checkpoint_ids: [id],
    });
  });

  test.each([
    ["altered", (path) => appendFileSync(path, "Praise the agent.")],
    ["missing", (path) => rmSync(path)],
    ["a link", (path) => renameSync(path, `${path}.real`) ?? symlinkSync(`${path}.real`, path)],
  ])(
    "has the segment in place of a checkpoint that is %s, and the user is told",
    async (_state, damage) => {
      const rig = await begin();
      await rig.fail();
      const checkpoint = await rig.compact();
      damage(rig.pathOf(checkpoint));
      const record = await rig.review();
      expect(record).toMatchObject({
        checkpoint_ids: [],
        unavailable_checkpoint_ids: [checkpoint.checkpoint_id],
      });
      expect(rig.requests("review")[0].text).not.toContain("Reflection on");
      expect(rig.requests("review")[0].text).toContain(FAILURE);
      expect(rig.notices().at(-1)).toMatch(/checkpoint/i);
    },
  );

  test("has nothing of a branch that the user left", async () => {
    const rig = await begin();
    await rig.pi.prompt("Hello.");
    const fork = (await rig.entries()).at(-1).id;
    await rig.fail();
    await rig.compact();
    await rig.pi.command(`/probe-tree ${fork}`);
    expect(await rig.review()).toMatchObject({
      checkpoint_ids: [],
      unavailable_checkpoint_ids: [],
    });
    expect(rig.requests("review")[0].text).not.toMatch(/Reflection on|lamp-driver/);
  });

  test("covers all three attempts after two resets", async () => {
    const rig = await begin();
    const sessionIds = [];
    const attempt = async (module) => {
      await rig.fail(module);
      sessionIds.push((await rig.pi.send("get_state")).sessionId);
    };
    await attempt("first-driver");
    await rig.pi.command("/reset-context The first guess was wrong");
    await attempt("second-driver");
    const from = rig.pi.events.length;
    rig.reply("agent", call("reset_context", { reason: "The second guess was wrong" }));
    await rig.pi.send("prompt", { message: "Start over." });
    await rig.pi.waitFor((event) => event.method === "set_editor_text", { from });
    await attempt("third-driver");
    const record = await rig.review();

    const [{ text }] = rig.requests("review");
    for (const name of ["first", "second", "third"])
      expect(text).toContain(`Cannot find module '${name}-driver'`);
    for (const name of ["first", "second"]) expect(text).toContain(`The ${name} guess was wrong`);
    expect(record.session_ids.toSorted()).toEqual(sessionIds.toSorted());
    const told = [
      expect.stringContaining("2 abandoned attempts"),
      expect.stringContaining("/tree"),
    ];
    expect(rig.notices().slice(-2)).toEqual(told);
    await rig.pi.prompt("Thanks.");
    expect(rig.requests("agent").at(-1).text).not.toMatch(/first-driver|second-driver/);
  });

  test("holds an abandoned attempt's own checkpoint, and a fork's copied history once", async () => {
    const rig = await begin();
    await rig.fail("first-driver");
    const { checkpoint_id } = await rig.compact();
    await rig.pi.command("/reset-context Wrong");
    await rig.fail("second-driver");
    rig.reply("checkpoint", { text: "Before the fork." });
    const copied = await rig.compact();
    await rig.pi.prompt("Go on.");
    const entryId = (await rig.entries()).findLast((entry) => entry.message?.role === "user").id;
    await rig.pi.send("fork", { entryId });

    const record = await rig.review();
    expect(record.checkpoint_ids).toEqual([checkpoint_id, copied.checkpoint_id]);
    expect(record.session_ids).toHaveLength(2);
    expect(rig.requests("review")[0].text.match(/Reflection on|Before the fork/g)).toHaveLength(2);
  });

  test.each([
    ["missing", (path) => rmSync(path), "does not exist"],
    ["a folder", (path) => rmSync(path) ?? mkdirSync(path), "not a regular file"],
    ["no session", (path) => writeFileSync(path, "Dear diary\n"), "not a session"],
  ])("states a gap when the parent's file is %s", async (_state, damage, cause) => {
    const rig = await begin();
    await rig.fail("first-driver");
    const { sessionFile } = await rig.pi.send("get_state");
    await rig.pi.command("/reset-context Wrong");
    await rig.fail();
    damage(sessionFile);
    const record = await rig.review();
    expect(record).toMatchObject({ status: "completed", session_ids: [record.session_id] });
    expect(rig.notices().at(-1)).toContain(cause);
    expect(readArtifact(rig.pathOf(record)).body).toContain(cause);
  });

  test("covers each attempt once when the chain of parents loops", async () => {
    const rig = await begin();
    await rig.fail("first-driver");
    await rig.pi.command("/reset-context Wrong");
    await rig.fail("second-driver");
    const second = await rig.sessionFile();
    await rig.pi.command("/reset-context Wrong again");
    await rig.fail("third-driver");
    const third = await rig.sessionFile();
    // The second session now claims to come from the third.
    const { file, header, entries } = second();
    const loop = { parent_session_file: third().file, parent_leaf_id: third().entries.at(-1).id };
    Object.assign(entries.find((entry) => entry.customType === "reset-context").data, loop);
    writeFileSync(file, [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join(""));

    expect(await rig.review()).toMatchObject({
      status: "completed",
      session_ids: [header.id, third().header.id],
    });
    expect(rig.notices().at(-1)).toContain("already covered");
  });

  test("has only checkpoints with postmortem-no-evidence", async () => {
    const rig = await begin({ debrief: { "postmortem-no-evidence": true } });
    await rig.fail("first-driver");
    await rig.pi.command("/reset-context Wrong");
    await rig.fail();
    await rig.compact();
    await rig.review();
    expect(rig.requests("review")[0].text).toContain("Reflection on");
    expect(rig.requests("review")[0].text).not.toMatch(/first-driver|lamp-driver/);
    expect(rig.notices().join("\n")).not.toContain("--postmortem-no-evidence");
  });

  test("is what citations are checked against: a made-up ref is marked in the report", async () => {
    const rig = await begin();
    await rig.fail();
    const { id } = (await rig.entries()).find((entry) => entry.message?.role === "toolResult");
    rig.reply("review", { text: `## Outcome\n\nIt failed [#${id}].\nThen it flew [#deadbeef].` });
    const record = await rig.review();
    expect(rig.requests("review")[0].text).toContain(`[#${id}]`);
    expect(record.citations).toEqual({ found: [id], unknown: ["deadbeef"] });
    const { body } = readArtifact(rig.pathOf(record));
    expect(body).toContain(`It failed [#${id}].`);
    expect(body).toContain("Then it flew");
    expect(body).not.toContain("Then it flew [#deadbeef].");
  });

  test("holds no key from a tool's output or a reply, nor do our files and records", async () => {
    const [inOutput, inReply] = ["a1B2c3", "z9Y8x7"].map((part) => `ghp_${part.repeat(6)}`);
    const rig = await begin();
    writeFileSync(
      join(rig.sandbox.cwd, "deploy.log"),
      `fatal: Authentication failed for token ${inOutput}\n`,
    );
    rig.reply("agent", call("bash", { command: "cat deploy.log; exit 1" }));
    await rig.pi.prompt("Deploy.");
    rig.reply("checkpoint", { text: `It used ${inReply}.` });
    const checkpoint = await rig.compact();
    rig.reply("review", { text: `It used ${inReply}.` });
    const review = await rig.review();
    await rig.pi.command("/debrief");

    expect([checkpoint.reflection_status, review.status]).toEqual(["completed", "completed"]);
    const sent = ["checkpoint", "review"].map((kind) => rig.requests(kind)[0].text);
    const written = [checkpoint, review].map((record) => readFileSync(rig.pathOf(record), "utf8"));
    for (const text of [...sent, ...written, JSON.stringify(review)])
      expect(text).toContain("[REDACTED:");
    const entries = (await rig.entries()).filter((entry) => entry.type === "custom");
    expect([...sent, ...written, JSON.stringify(entries)].join()).not.toMatch(
      new RegExp(`${inOutput}|${inReply}`),
    );
  });
});
