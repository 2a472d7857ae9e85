// `diff`, `undo` and `redo`, with no reset: in real Pi, and from a shell.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN } from "../../scripts/run.mjs";
import { shell } from "../cli/shell.mjs";
import { layOutShop, withAttempt, withoutAttempt } from "../promises/stored-shop.mjs";
import {
  batch,
  CHECK,
  editorText,
  projectWithCheck,
  resetBy,
  typeError,
} from "../reset/helpers.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { tuiTest } from "../support/scenario.mjs";
import {
  bash,
  confirming,
  duringCommand,
  edit,
  gitScenario,
  projectFiles,
  said,
  WAITING,
  write,
} from "./project.mjs";

const DONE = { text: "Done." };

/** Two requests that change files, and then one that does not. */
async function afterThreeRequests(version) {
  const started = await gitScenario({
    version,
    files: "echo a > a.js; echo 'echo built > out.txt' > build.sh",
    script: [
      ...[edit("a.js", "a", "one"), DONE],
      ...[edit("a.js", "one", "two"), write("b.js", "b\n"), bash("sh build.sh"), DONE],
      ...[bash("cat a.js"), DONE],
    ],
  });
  const pi = await started.rpc([], confirming);
  for (const request of ["First.", "Second.", "Third."]) await pi.prompt(request);
  const state = () =>
    [started.read("a.js").trim(), ...Object.keys(started.files()).slice(1)].join(" ");
  return { ...started, pi, state, run: shell(started.sandbox).run };
}

describe.skipIf(process.platform === "win32")("in Pi", () => {
  test.each(PI_VERSIONS)(
    "%s, undo goes back by requests, and the agent is told",
    async (version) => {
      const { pi, model, state } = await afterThreeRequests(version);
      expect(await said(pi, "/debrief diff a.js")).toMatch(
        /^The agent changed 1 file\n.*-a\n\+two$/s,
      );
      expect(await said(pi, "/debrief diff")).toMatch(/2 files, and perhaps 1 more.*\+built$/s);

      expect(await said(pi, "/debrief undo")).toContain("Put back 2 files. /debrief redo brings");
      expect(state()).toBe("one build.sh out.txt");
      await pi.prompt("And now?");
      expect(model.requests.at(-1).text).toMatch(/has undone recent changes.*"a.js", "b.js"/);
      await pi.command("/debrief undo");
      expect(state()).toBe("a build.sh out.txt");

      for (const _ of [1, 2]) await pi.command("/debrief redo");
      expect(state()).toBe("two b.js build.sh out.txt");
      expect(await said(pi, "/debrief redo")).toBe("There is nothing to redo.");
      await pi.command("/debrief undo 2 a.js");
      expect(state()).toBe("a b.js build.sh out.txt");
      expect(await said(pi, "/debrief undo 0")).toBe("Cannot undo: N must be 1 or more.");
      expect(await said(pi, "/debrief undo no.js")).toContain("no.js has no recorded change");
      expect(pi.errors()).toEqual([]);
    },
  );

  test("undo and revert share their books across a reset", async () => {
    const { pi, state } = await afterThreeRequests();
    await pi.command("/debrief undo b.js");
    expect((await resetBy(pi, "/reset-context")).card).not.toContain("b.js");
    await pi.command("/reset-revert");
    expect(state()).toBe("a build.sh out.txt");
    await pi.command("/debrief redo");
    expect(editorText(pi)).toContain("as that attempt left them");
    await pi.command("/debrief undo 9");
    expect(editorText(pi)).toMatch(/taken out of these files.*"a.js"/);
    await pi.command("/reset-undo");
    await pi.waitForNotice(/Back in the session/);
    for (const _ of [1, 2]) await pi.command("/debrief redo");
    expect(state()).toBe("two b.js build.sh out.txt");
  });

  test("with no UI, or while the agent works, an undo changes nothing", async () => {
    const started = await gitScenario({ script: [write("b.js", "b"), WAITING] });
    const pi = await started.rpc([], confirming);
    await duringCommand(started, pi, async () => {
      expect(await said(pi, "/debrief undo")).toContain("the agent is busy");
    });
    await pi.stop();
    const { code, stderr } = await started.print(["-c", "/debrief undo"]);
    expect([code, started.read("b.js")]).toEqual([1, "b"]);
    expect(stderr).toMatch(/`pi-debrief undo --yes` for:\n {2}b.js/);
  });
});

describe.skipIf(process.platform === "win32")("the verdict", () => {
  test.each(["Pi", "a shell"])("follows an undo and a redo from %s", async (where) => {
    const started = await gitScenario({
      files: "mkdir src; echo start > src/result.js",
      script: [
        ...[
          edit("src/result.js", "start", "nearly"),
          edit("src/result.js", "nearly", "ok"),
          CHECK,
          DONE,
        ],
        ...[edit("src/result.js", "ok", typeError("rate")), write("src/b.js", "b\n"), CHECK, DONE],
      ],
    });
    projectWithCheck(started.sandbox);
    const pi = await started.rpc([], confirming);
    for (const request of ["Mend it.", "Extend it."]) await pi.prompt(request);
    const { run } = shell(started.sandbox);
    const after = async (command) => {
      if (command)
        await (where === "Pi" ? pi.command(`/debrief ${command}`) : run([command, "--yes"]));
      const { outcome, changes } = JSON.parse((await run(["analyze", "--json"])).stdout);
      return [outcome.status, ...changes.map((it) => `${it.path} +${it.added} -${it.removed}`)];
    };
    const extended = ["failing", "src/result.js +1 -1", "src/b.js +1 -0"];
    expect(await after()).toEqual(extended);
    expect(await said(pi, "/debrief diff")).toContain("src/result.js  +1 -1");
    expect(await after("undo")).toEqual(["passing", "src/result.js +1 -1"]);
    expect(await said(pi, "/debrief")).toMatch(/Outcome: passing.*src\/result.js \+1 -1/s);
    expect(await after("undo")).toEqual(["unchanged"]);
    expect(await after("redo")).toEqual(["passing", "src/result.js +1 -1"]);
    // Pi now notes in the session what the shell did, which must not count twice.
    await pi.prompt("Thanks.");
    expect(await after("redo")).toEqual(extended);
  });

  test("is not passing while a part of the undone request is still in the file", async () => {
    const started = await gitScenario({
      files: "mkdir src; seq 9 > src/a.js; echo no > src/result.js",
      script: [
        write("src/result.js", "ok"),
        CHECK,
        DONE,
        batch(edit("src/a.js", "1", "x"), WAITING),
      ],
    });
    projectWithCheck(started.sandbox);
    const pi = await started.rpc([], confirming);
    await pi.prompt("Mend it.");
    const from = pi.events.length;
    await duringCommand(started, pi, async () => {
      await pi.waitFor("tool_execution_end", { from });
      started.sh("echo more >> src/a.js");
    });
    await pi.command("/debrief undo");
    expect(started.read("src/a.js")).toMatch(/^1\n.*more\n$/s);
    expect(await said(pi, "/debrief")).toContain("Outcome: unchecked");
  });
});

describe.skipIf(process.platform === "win32")("from a shell", () => {
  test("diff, undo and redo work beside a running Pi, which then tells the agent", async () => {
    const { pi, run, state, model, sandbox } = await afterThreeRequests();
    const session = () => readFileSync(sandbox.sessions()[0].file, "utf8");
    const saved = session();
    expect((await run(["diff", "--", "a.js"])).stdout).toMatch(/^diff --git.*\n-a\n\+two\n$/s);
    expect((await run(["diff", "--last", "1"])).stdout).toContain("\n-one\n+two\n");

    const unasked = await run(["undo"]);
    expect(unasked.stdout).toBe(`An undo takes the agent's changes out of 2 files:
  a.js  +1 -1
  b.js  +1, new
Left unless you name them after --:
  out.txt  +1, new: it changed during \`sh build.sh\`
`);
    expect([unasked.code, unasked.stderr]).toEqual([2, expect.stringContaining("needs --yes")]);
    expect(await run(["undo", "--dry-run", "--yes"])).toMatchObject({
      code: 0,
      stdout: unasked.stdout,
    });
    expect(state()).toBe("two b.js build.sh out.txt");

    expect((await run(["undo", "--all", "--unsure", "--yes"])).code).toBe(0);
    expect(state()).toBe("a build.sh");
    expect((await run(["redo"])).code).toBe(2);
    await run(["redo", "--yes"]);
    await run(["undo", "--last", "2", "--yes", "--", "a.js"]);
    expect([state(), session()]).toEqual(["a b.js build.sh out.txt", saved]);

    await pi.prompt("And now?");
    expect(model.requests.at(-1).text).toMatch(/has undone recent changes[^\n]*: "a.js"\./);
    await pi.command("/debrief redo");
    expect(state()).toBe("two b.js build.sh out.txt");
  });

  tuiTest("in a terminal it asks, and only a yes goes ahead", async () => {
    const { print, tui, files } = await gitScenario({ script: [write("b.js", "b")] });
    await print(["Go."]);
    for (const [keys, said, left] of [
      [["Enter"], "No file was changed.", ["a.js", "b.js"]],
      [["C-c"], "Pane is dead", ["a.js", "b.js"]],
      [["y", "Enter"], "Put back 1 file.", ["a.js"]],
    ]) {
      const program = [process.execPath, BIN, "undo"];
      const terminal = await tui([], { program, extensions: [], ready: "Go ahead? [y/N]" });
      terminal.press(...keys);
      await terminal.waitFor(said);
      expect(Object.keys(files())).toEqual(left);
    }
  });

  test("bad arguments, and a session with no snapshots, get a clear error", async () => {
    const started = await gitScenario({ script: [write("b.js", "b")] });
    await started.print(["Go.", "--reset-no-snapshots"]);
    const { run } = shell(started.sandbox);
    expect((await run(["undo", "--last", "0"])).code).toBe(2);
    expect((await run(["undo", "--last", "1", "--all"])).code).toBe(2);
    expect(await run(["undo", "--yes"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("No change is recorded for this session"),
    });
  });

  test("what 6fa8fe3 stored is undone and redone byte for byte", async () => {
    const machine = shell();
    const { fresh } = layOutShop(machine);
    expect((await machine.run(["undo", fresh, "--all", "--yes"])).code).toBe(0);
    expect(projectFiles(machine.cwd)).toEqual(withoutAttempt);
    // The second brings back what 6fa8fe3 itself had reverted.
    for (const _ of [1, 2]) await machine.run(["redo", fresh, "--yes"]);
    expect(projectFiles(machine.cwd)).toEqual(withAttempt);
  });

  test("a call that one process began is ended by another", async () => {
    const { sandbox, sh, print, read } = await gitScenario({});
    await print(["Hello."]);
    const { cwd, agentDir, sessionsDir, env } = sandbox;
    const options = {
      folders: { cwd, stores: join(agentDir, "debrief", "snapshots") },
      sessionId: sandbox.sessions()[0].header.id,
      agentFolder: agentDir,
      sessionFolder: sessionsDir,
      stays: false,
    };
    const program = `const [loader, options, method, argument] = process.argv.slice(1);
      const recorder = new (require(loader).loadAddon().WorkspaceRecorder)(JSON.parse(options));
      recorder[method](JSON.parse(argument)).then((it) => console.log(JSON.stringify(it)));`;
    const hook = (method, argument) => {
      const words = [join(PACKAGE, "src/node/load.cjs"), JSON.stringify(options), method];
      const printed = execFileSync(
        process.execPath,
        ["-e", program, ...words, JSON.stringify(argument)],
        { env },
      );
      return JSON.parse(printed).Ok;
    };
    expect(hook("begin", { id: "1", tool: "Bash", command: "rm a.js" })).toBe(true);
    sh("rm a.js");
    expect(hook("end", { id: "1", ran: true }).files).toMatchObject([{ path: "a.js" }]);
    await shell(sandbox).run(["undo", "--yes"]);
    expect(read("a.js")).toBe("a\n");
  });
});
