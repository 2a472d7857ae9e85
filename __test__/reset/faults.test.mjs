// A reset that is killed, cancelled or short of disk, and a parent that is not where it was left.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import { arrival, editorText, fileOf, resetBy, resetCall, withExtension } from "./helpers.mjs";

/**
 * Runs `action` in place of each write of ours for which `condition` holds. Both can use `path` and
 * `text`.
 */
const onWrite = (condition, action) => `
  const fs = process.getBuiltinModule("fs");
  const write = (fs.realWrite ??= fs.writeFileSync);
  fs.writeFileSync = (path, text, ...rest) => {
    if (!String(path).endsWith("partial") || !(${condition})) return write(path, text, ...rest);
    write(path, text.slice(0, -20));
    ${action}
  };
  process.getBuiltinModule("module").syncBuiltinESMExports();`;
const IS_CHILD = `text.includes("parentSession")`;
const DISK_FULL = `throw new Error("ENOSPC: no space left on device");`;

/** Extensions that kill Pi at one step of a reset, and whether the child exists by then. */
const KILL = `const kill = () => process.kill(process.pid, "SIGKILL");`;
const KILLS = [
  ["after the tool's result", `pi.on("turn_end", kill);`, false],
  ["before the switch", `pi.on("session_before_switch", kill);`, false],
  ["as the parent closes", `pi.on("session_shutdown", kill);`, false],
  ["halfway through writing the child", onWrite(IS_CHILD, "kill();"), false],
  [
    "as the child starts",
    `pi.on("session_start", ({ reason }) => reason === "new" && kill());`,
    true,
  ],
];

const strayFiles = (sandbox) => {
  const sessions = sandbox.sessions().map(({ file }) => file);
  return readdirSync(dirname(sessions[0])).filter(
    (name) => !sessions.some((file) => basename(file) === name),
  );
};

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test.each(KILLS)(
    "killed %s, Pi resumes with whole files, the handoff and its tools",
    async (_step, trap, hasChild) => {
      const { rpc, model, sandbox } = await scenario({ version, script: [resetCall()] });
      const doomed = await rpc([], withExtension(sandbox, KILL + trap));
      doomed.send("prompt", { message: "OLD-TASK" }).catch(() => {});
      expect((await doomed.exited).code).not.toBe(0);

      const sessions = sandbox.sessions();
      expect(sessions).toHaveLength(hasChild ? 2 : 1);
      expect(JSON.stringify(sessions[0].entries)).toMatch(
        /OLD-TASK.*in the parser.*Reset requested/,
      );
      const pi = await rpc(["-c"]);
      expect(await fileOf(pi)).toBe(sessions.at(-1).file);
      expect(strayFiles(sandbox)).toEqual([]);
      const { editor, card } = await (hasChild ? arrival(pi) : resetBy(pi, "/reset-context"));
      expect(editor).toContain("The bug is in the parser.");
      expect(card).toContain("Cost: Under $0.01");
      await pi.prompt(editor);
      expect(model.requests[1].tools).toEqual(model.requests[0].tools);
    },
  );

  test("a cancelled switch says so, leaves the parent usable, and a retry has the handoff", async () => {
    const reply = gate();
    const { rpc, model, sandbox } = await scenario({
      version,
      script: [reply.hold(resetCall()), resetCall()],
    });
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
      const { rpc, model, sandbox } = await scenario({
        version,
        script: [{ text: "one" }, resetCall()],
      });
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

  test("a full disk stops the reset before the parent is touched, and a retry has the handoff", async () => {
    const { rpc, sandbox } = await scenario({ version, script: [resetCall()] });
    const fullOnce = onWrite("!fs.wasFull", `fs.wasFull = true; ${DISK_FULL}`);
    const pi = await rpc([], withExtension(sandbox, fullOnce));
    await pi.prompt("go");
    await pi.waitForNotice(/reset failed.*ENOSPC.*in the parser/s);
    expect(sandbox.sessions().map((session) => session.custom("reset-context"))).toEqual([[]]);
    expect(strayFiles(sandbox)).toEqual([]);
    expect((await resetBy(pi, "/reset-context")).editor).toContain("The bug is in the parser.");
  });

  test("a child that cannot be written at once says so, works, and is saved with its first reply", async () => {
    const { rpc, sandbox } = await scenario({ version, script: [resetCall()] });
    const pi = await rpc([], withExtension(sandbox, onWrite(IS_CHILD, DISK_FULL)));
    const { editor } = await resetBy(pi, "go");
    await pi.waitForNotice(/not on disk yet.*ENOSPC/);
    expect(strayFiles(sandbox)).toEqual([]);
    await pi.prompt(editor);
    expect(sandbox.sessions()[1].custom("reset-context")).toMatchObject([
      { handoff: "The bug is in the parser." },
    ]);
  });

  test.skipIf(process.platform === "win32")(
    "a parent that has become a pipe blocks neither card nor undo",
    async () => {
      const { rpc, sandbox } = await scenario({ version, script: [resetCall()] });
      let pi = await rpc();
      await resetBy(pi, "go");
      await pi.stop();
      const [parent, child] = sandbox.sessions();
      const lines = readFileSync(child.file, "utf8").split("\n");
      writeFileSync(
        child.file,
        lines.filter((line) => !line.includes("debrief-reset-card")).join("\n"),
      );
      rmSync(parent.file);
      execFileSync("mkfifo", [parent.file]);

      pi = await rpc(["--session", child.file]);
      const { card, editor } = await arrival(pi);
      expect(card).toMatch(/Record: Not read.*file/);
      expect(editor).toContain("The bug is in the parser.");
      await pi.command("/reset-undo");
      expect(pi.notices().at(-1)).toContain("is not a session file");
    },
  );
});
