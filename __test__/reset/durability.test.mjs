// What survives a reset and a quit, and the way back.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import { editorText, fileOf, resetBy, resetCall, withExtension } from "./helpers.mjs";

const choiceOf = async (pi) => {
  const { model, thinkingLevel } = await pi.send("get_state");
  return `${model.id} ${thinkingLevel}`;
};

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test("the child keeps the model, thinking level and unsent message, after a quit too", async () => {
    const { rpc, model, sandbox } = await scenario({ version, script: [resetCall()] });
    const settings = () => readFileSync(join(sandbox.agentDir, "settings.json"), "utf8");
    const settingsBefore = settings();
    let pi = await rpc();
    await pi.send("set_model", { provider: "mock", modelId: "m2" });
    await pi.send("set_thinking_level", { level: "high" });
    const { editor } = await resetBy(pi, "go");
    expect(await choiceOf(pi)).toBe("m2 high");
    await pi.stop();

    pi = await rpc(["-c"]);
    expect(await fileOf(pi)).toBe(sandbox.sessions()[1].file);
    expect(await choiceOf(pi)).toBe("m2 high");
    expect(editorText(pi)).toBe(editor);
    await pi.send("set_thinking_level", { level: "low" });
    await pi.stop();

    pi = await rpc(["-c", "--model", "mock/m1"]);
    expect(await choiceOf(pi)).toMatch(/^m1/);
    await pi.stop();

    pi = await rpc(["-c"]);
    await pi.prompt(editor);
    expect(model.requests[1].body).toMatchObject({ model: "m2", reasoning_effort: "low" });
    await pi.stop();

    pi = await rpc(["-c"]);
    expect(await choiceOf(pi)).toBe("m2 low");
    expect(editorText(pi)).toBeUndefined();
    expect(sandbox.sessions()[1].custom("debrief-reset-card")).toHaveLength(1);
    expect(settings()).toBe(settingsBefore);
  });

  test("/reset-undo goes back to the parent, which pi -c then opens, and keeps the child", async () => {
    const { rpc, model, sandbox } = await scenario({ version, script: [resetCall()] });
    let pi = await rpc();
    await resetBy(pi, "OLD-TASK");
    const [parent, child] = sandbox.sessions();
    await pi.command("/reset-undo");
    expect(await fileOf(pi)).toBe(parent.file);
    expect(pi.notices().at(-1)).toContain("Back in the session before the reset");
    await pi.stop();

    pi = await rpc(["-c"]);
    expect(await fileOf(pi)).toBe(parent.file);
    await pi.prompt("carry on");
    expect(model.requests[1].text).toContain("OLD-TASK");
    expect(model.requests[1].text).not.toContain("/reset-undo");
    expect(sandbox.sessions()[1].entries).toEqual(child.entries);
  });

  test("/reset-undo says why it cannot go back, and changes nothing", async () => {
    const reply = gate();
    const { rpc, model, sandbox } = await scenario({
      version,
      script: [resetCall(), reply.hold({ text: "done" })],
    });
    const pi = await rpc();
    const refusal = async () => {
      await pi.command("/reset-undo");
      return pi.notices().at(-1);
    };
    expect(await refusal()).toContain("did not start from a reset");
    await resetBy(pi, "go");
    const running = pi.prompt("work");
    await model.waitForRequest((request) => request.last === "work");
    expect(await refusal()).toContain("the agent is busy");
    reply.open();
    await running;

    const [parent, child] = sandbox.sessions();
    const childBefore = readFileSync(child.file, "utf8");
    writeFileSync(parent.file, "not a session\n");
    expect(await refusal()).toContain("cannot be opened");
    expect(readFileSync(parent.file, "utf8")).toBe("not a session\n");
    rmSync(parent.file);
    expect(await refusal()).toContain("was moved or deleted");
    mkdirSync(parent.file);
    expect(await refusal()).toContain("not a session file");
    expect(await fileOf(pi)).toBe(child.file);
    expect(readFileSync(child.file, "utf8")).toBe(childBefore);
  });

  test("/reset-undo stays in the child when another extension cancels, or the record is of a newer version", async () => {
    const { rpc, sandbox } = await scenario({ version, script: [resetCall()] });
    const cancel = `pi.on("session_before_switch", ({ reason }) => ({ cancel: reason === "resume" }));`;
    let pi = await rpc([], withExtension(sandbox, cancel));
    await resetBy(pi, "go");
    await pi.command("/reset-undo");
    expect(pi.notices().at(-1)).toContain("the switch was cancelled");
    await pi.stop();

    const { file } = sandbox.sessions()[1];
    writeFileSync(file, readFileSync(file, "utf8").replace("reset-context-v1", "reset-context-v2"));
    pi = await rpc(["-c"]);
    await pi.command("/reset-undo");
    expect(pi.notices().at(-1)).toMatch(/stored as reset-context-v2.*Update pi-debrief/);
    expect(await fileOf(pi)).toBe(file);
  });

  test("a reset of a newer version gets no card, and its handoff is not taken as understood", async () => {
    const { rpc, sandbox } = await scenario({ version, script: [resetCall()] });
    let pi = await rpc();
    await resetBy(pi, "go");
    await pi.stop();

    const { file } = sandbox.sessions()[1];
    const lines = readFileSync(file, "utf8")
      .replace("reset-context-v1", "reset-context-v2")
      .split("\n");
    writeFileSync(file, lines.filter((line) => !line.includes("debrief-reset-card")).join("\n"));
    pi = await rpc(["-c"]);
    await pi.waitForNotice(/No reset card.*reset-context-v2.*Update pi-debrief/);
    expect(pi.notices().join()).not.toContain("The bug is in the parser.");
  });

  test("with --no-session the reset and its card work, and there is nothing to undo", async () => {
    const script = [call("write", { path: "a.js", content: "x" }), resetCall()];
    const { rpc, model, sandbox } = await scenario({ version, script });
    const pi = await rpc(["--no-session"]);
    const { card, editor } = await resetBy(pi, "OLD-TASK");
    expect(card).toContain("still on disk: a.js");
    expect(card).not.toContain("/reset-undo");
    await pi.command("/reset-undo");
    expect(pi.notices().at(-1)).toContain("was never saved");
    await pi.prompt(editor);
    expect(model.requests[2].text).not.toContain("OLD-");
    expect(sandbox.sessions()).toEqual([]);
  });
});
