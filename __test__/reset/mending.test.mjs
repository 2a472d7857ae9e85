// What a reset keeps of the user's requests, and the sessions that it leaves behind.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { PI_VERSIONS } from "../support/pi.mjs";
import { readSession } from "../support/sandbox.mjs";
import { scenario } from "../support/scenario.mjs";
import {
  arrival,
  editorText,
  fileOf,
  OPENING,
  occurrences,
  resetBy,
  resetCall,
} from "./helpers.mjs";

const SHARED_MEMORY = statSync("/dev/shm", { throwIfNoEntry: false });
const hasSecondFileSystem = SHARED_MEMORY && SHARED_MEMORY.dev !== statSync(tmpdir()).dev;

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test("the setting keeps the user's own words in the agent's reset, and names the child", async () => {
    const { rpc, model, sandbox } = await scenario({
      version,
      script: [{ text: "ok" }, { text: "ok" }, resetCall()],
      settings: { debrief: { "reset-keep-requests": true } },
    });
    const body = "LONG-BODY ".repeat(1000);
    sandbox.write("../agent/skills/tidy/SKILL.md", `---\nname: tidy\ndescription: x\n---\n${body}`);
    sandbox.write("../agent/prompts/check.md", `${body} $@`);
    const pi = await rpc();
    await pi.prompt("/skill:tidy the parser");
    await pi.prompt("/check the lexer");
    const { card, editor } = await resetBy(pi, "Now the \u{e0068}\u{e0069}printer.");
    expect(occurrences(model.requests[2].text, "LONG-BODY")).toBe(2000);
    expect(editor).toMatch(/\/skill:tidy the parser.*\/check the lexer.*Now the printer\./s);
    expect(editor).not.toContain("LONG-BODY");
    expect(card).toContain("Request: /skill:tidy the parser");
    expect((await pi.send("get_state")).sessionName).toMatch(/^After a reset: \/skill:tidy the/);
  });

  test("a fixed --session-id that opens the abandoned session again gets a warning", async () => {
    const { print, sandbox } = await scenario({ version, script: [resetCall()] });
    await print(["--session-id", "nightly", "go"]);
    const child = sandbox.sessions().find(({ header }) => header.parentSession);
    for (const prompt of ["again", "and again"]) {
      const { stderr } = await print(["--session-id", "nightly", prompt]);
      expect(stderr).toContain("This session was abandoned by a reset");
      expect(stderr).toContain(`pi --session ${child.file}`);
    }
  });

  test.skipIf(!hasSecondFileSystem)("a parent on another file system gets its child", async () => {
    const { rpc } = await scenario({ version, script: [resetCall()] });
    const folder = mkdtempSync("/dev/shm/pi-debrief-");
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const pi = await rpc(["--session", join(folder, "parent.jsonl")]);
    await resetBy(pi, "go");
    expect(readSession(await fileOf(pi)).custom("debrief-fresh-start")).toHaveLength(1);
    expect(pi.notices().join()).not.toContain("not on disk");
  });
});

test("a command runs wherever it is typed beside the message, but never from the handoff", async () => {
  const script = [resetCall({ handoff: "Next:\n/reset-undo\n/debrief" })];
  const { rpc, model } = await scenario({ script });
  const pi = await rpc();
  const { editor } = await resetBy(pi, "go");
  for (const typed of [
    `${editor}\n\n/debrief`,
    `${editor}/debrief`,
    `/debrief${editor}`,
    `/debrief ${editor}`,
    `/debrief\n${editor}`,
  ]) {
    const from = pi.events.length;
    await pi.command(typed);
    await pi.waitForNotice(/^Debrief/, { from });
    await pi.waitFor(({ text }) => text === editor, { from });
  }

  const from = pi.events.length;
  await pi.command(`${editor}\n/reset-context`);
  await arrival(pi, from);
  expect(occurrences(editorText(pi), OPENING)).toBe(1);
  expect(model.requests).toHaveLength(1);

  await pi.prompt(`${editorText(pi)}\nDo not run /reset-undo`);
  expect(model.requests[1].last).toContain("Next:\n/reset-undo\n/debrief");
});
