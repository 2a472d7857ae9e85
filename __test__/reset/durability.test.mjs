// What survives a reset, a quit, a kill or a failed switch, and the way back.
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import { arrival, editorText, resetBy, resetCall, withExtension } from "./helpers.mjs";

const choiceOf = async (pi) => {
  const { model, thinkingLevel } = await pi.send("get_state");
  return `${model.id} ${thinkingLevel}`;
};
const fileOf = async (pi) => (await pi.send("get_state")).sessionFile;

/** Extensions that kill Pi at one step of a reset, and whether the child exists by then. */
const KILL = `const kill = () => process.kill(process.pid, "SIGKILL");`;
const KILLS = [
  ["after the tool's result", `pi.on("turn_end", kill);`, false],
  ["before the switch", `pi.on("session_before_switch", kill);`, false],
  [
    "halfway through writing the child",
    `const fs = process.getBuiltinModule("fs");
     const write = fs.writeFileSync;
     fs.writeFileSync = (path, text, ...rest) => {
       if (!String(text).startsWith('{"type":"session"') || !String(text).includes("parentSession")) return write(path, text, ...rest);
       write(path, text.slice(0, -20));
       kill();
     };
     process.getBuiltinModule("module").syncBuiltinESMExports();`,
    false,
  ],
  ["as the child starts", `pi.on("session_start", ({ reason }) => reason === "new" && kill());`, true],
];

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

  test("a cancelled switch says so, leaves the parent usable, and a retry has the handoff", async () => {
    const reply = gate();
    const { rpc, model, sandbox } = await scenario({ version, script: [reply.hold(resetCall()), resetCall()] });
    const cancelTwice = `let seen = 0; pi.on("session_before_switch", () => ({ cancel: ++seen <= 2 }));`;
    const pi = await rpc([], withExtension(sandbox, cancelTwice));
    await pi.send("prompt", { message: "OLD-TASK" });
    await model.waitForRequest(() => true);
    await pi.send("follow_up", { message: "QUEUED" });
    reply.open();
    const notice = await pi.waitForNotice(/cancelled/);
    expect(notice.message).toContain("The bug is in the parser.");
    await expect.poll(() => editorText(pi)).toBe("QUEUED");

    const from = pi.events.length;
    await pi.prompt("carry on");
    expect(model.requests[1].text).toContain("OLD-TASK");
    await pi.waitForNotice(/cancelled/, { from });
    expect(sandbox.sessions()).toHaveLength(1);
    expect((await resetBy(pi, "/reset-context")).editor).toContain("The bug is in the parser.");
  });

  test.skipIf(process.platform === "win32")(
    "an unwritable session folder stops the reset and keeps the parent",
    async () => {
      const { rpc, model, sandbox } = await scenario({ version, script: [{ text: "one" }, resetCall()] });
      // Root may write anywhere, so Pi gives that up while the folder is read-only.
      const dropRoot = `pi.registerCommand("as", { handler: async (id) => process.getuid() === 0 && process.seteuid(+id) });`;
      const pi = await rpc([], withExtension(sandbox, dropRoot));
      await pi.prompt("OLD-TASK");
      const { file } = sandbox.sessions()[0];
      chmodSync(sandbox.root, 0o755);
      chmodSync(file, 0o666);
      chmodSync(dirname(file), 0o555);
      try {
        await pi.command("/as 65534");
        await pi.prompt("go");
        await pi.waitForNotice(/reset failed.*EACCES.*in the parser/s);
        await pi.command("/as 0");
      } finally {
        chmodSync(dirname(file), 0o755);
      }
      await pi.prompt("carry on");
      expect(model.requests[2].text).toContain("OLD-TASK");
      expect(sandbox.sessions().map((session) => session.file)).toEqual([file]);
    },
  );

  test.each(KILLS)(
    "killed %s, Pi resumes with whole files, the handoff and its tools",
    async (_step, trap, hasChild) => {
      const { rpc, model, sandbox } = await scenario({ version, script: [resetCall()] });
      const doomed = await rpc([], withExtension(sandbox, KILL + trap));
      await doomed.send("prompt", { message: "OLD-TASK" });
      expect((await doomed.exited).code).not.toBe(0);

      const sessions = sandbox.sessions();
      expect(sessions).toHaveLength(hasChild ? 2 : 1);
      expect(JSON.stringify(sessions[0].entries)).toMatch(/OLD-TASK.*in the parser.*Reset requested/);
      const pi = await rpc(["-c"]);
      expect(await fileOf(pi)).toBe(sessions.at(-1).file);
      if (hasChild) expect((await arrival(pi)).editor).toContain("The bug is in the parser.");
      await pi.prompt("carry on");
      expect(model.requests[1].tools).toEqual(model.requests[0].tools);
    },
  );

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
    const { rpc, model, sandbox } = await scenario({ version, script: [resetCall(), reply.hold({ text: "done" })] });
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
});
