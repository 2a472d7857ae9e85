// Seeing and reverting an attempt's changes, in real Pi.
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { analyze } from "../../src/node/library.mjs";
import { batch, editorText, resetBy, resetCall, withExtension } from "../reset/helpers.mjs";
import { call, gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import { bash, confirming, edit, gitScenario } from "./project.mjs";

const storeOf = (sandbox) => join(sandbox.agentDir, "debrief");

describe.skipIf(process.platform === "win32")("a revert", () => {
  test.each(PI_VERSIONS)(
    "in Pi %s it gives back every byte of the user's, leaves .git alone, and can be undone",
    async (version) => {
      const thinking = gate();
      const script = [
        edit("staged.js", "staged", "agent"),
        thinking.hold(batch(bash("sed -i.bak s/two/2/ crlf.js"), bash("rm untracked.js run.sh"))),
        bash("git checkout -q -- unstaged.js"),
        resetCall(),
      ];
      const { rpc, model, sandbox, sh, files, gitFolder } = await gitScenario({
        version,
        script,
        files: `for name in staged unstaged other; do echo first > $name.js; done
          printf 'one\\r\\ntwo\\r\\n' > crlf.js; echo run > run.sh; chmod +x run.sh`,
      });
      sh(`echo staged >> staged.js; git add staged.js
        echo unstaged >> unstaged.js; echo mine > untracked.js`);
      const expected = files();
      const pi = await rpc([], confirming);
      const reset = resetBy(pi, "Rename the numbers.");
      await model.waitForRequest(() => model.requests.length === 2);
      sh("echo meanwhile >> other.js");
      expected["other.js"] = files()["other.js"];
      thinking.open();

      expect((await reset).card).toContain(`  Changed: 6 files, still on disk
    crlf.js  +1 -1
    run.sh  -1, deleted
    staged.js  +1 -1
    unstaged.js  +0 -1
    untracked.js  -1, deleted
    crlf.js.bak  +2, new
`);
      expect((await reset).card).toContain("/reset-revert takes them out.");
      const [attempt, git] = [files(), gitFolder()];
      const [parent] = sandbox.sessions();
      const analysis = await analyze(parent.file);
      expect(analysis.outcome.status).toBe("unchecked");
      expect(analysis.changes.map(({ path }) => path)).toContain("unstaged.js");

      await pi.command("/debrief diff");
      expect(pi.notices().at(-1)).toMatch(/^The agent changed 6 files.*\n-staged\n\+agent\n/s);
      expect(pi.notices().at(-1)).not.toContain("other.js");

      await pi.command("/reset-revert");
      expect(pi.ui("confirm")).toMatchObject([
        { title: "Take the agent's changes out of 6 files?" },
      ]);
      expect(files()).toEqual(expected);
      expect(editorText(pi)).toMatch(/taken out of these files.*"crlf.js", "crlf.js.bak", "run/);
      expect(editorText(pi)).not.toContain("as that attempt left them");
      const patch = `.agent-postmortem/attempts/${parent.custom("reset-context")[0].reset_id}.patch`;
      expect(pi.notices().at(-1)).toContain(patch);
      sh(`git apply --check ${patch}`);

      await pi.command("/reset-undo");
      await pi.waitForNotice(/Back in the session.*Brought the changes back in 6 files/s);
      expect(files()).toEqual(attempt);
      expect(gitFolder()).toEqual(git);
      expect(model.requests).toHaveLength(4);
      expect(pi.errors()).toEqual([]);
    },
  );

  test("it covers earlier attempts, spares the fresh agent's work, and tells each agent", async () => {
    const script = [
      bash("sed -i.bak 1s/1/first/ a.js; rm a.js.bak; echo x > 'b c.js'"),
      resetCall(),
      bash("echo second > d.js"),
      resetCall(),
      bash("echo third >> a.js"),
    ];
    const { rpc, model, sandbox, read, files } = await gitScenario({
      script,
      files: "seq 6 > a.js",
    });
    let answer = false;
    const pi = await rpc([], { onDialog: () => ({ confirmed: answer }) });
    const first = await resetBy(pi, "Count.");
    const second = await resetBy(pi, first.editor);
    expect(second.card).toContain("Changed: 3 files");
    await pi.prompt(second.editor);

    const untouched = files();
    await pi.command("/reset-revert");
    await pi.command("/reset-revert nowhere.js");
    expect(pi.notices().slice(-2)).toEqual([
      "Nothing was reverted.",
      "The revert failed: nowhere.js has no recorded change.",
    ]);
    expect(files()).toEqual(untouched);

    answer = true;
    await pi.command('/reset-revert a.js @"b c.js"');
    expect(Object.keys(files())).toEqual(["a.js", "d.js"]);
    expect(read("a.js")).toBe("1\n2\n3\n4\n5\n6\nthird\n");
    await pi.command("/debrief diff");
    expect(pi.notices().at(-1)).toMatch(/^The agent changed 2 files\n {2}a.js {2}\+1 -0\n/);
    await pi.prompt("Go on.");
    expect(model.requests.at(-1).text).toMatch(/taken out of these files.*"a.js", "b c.js"/);

    answer = false;
    await pi.command("/reset-undo");
    await pi.waitForNotice(/The reverted files stay reverted/);
    await pi.prompt("And here?");
    expect(model.requests.at(-1).text).toMatch(/taken out of these files.*"a.js", "b c.js"/);
    const { changes } = await analyze(sandbox.sessions()[1].file);
    expect(changes.map(({ path }) => path)).toEqual(["a.js", "d.js"]);
    await pi.command("/debrief diff");
    expect(pi.notices().at(-1)).toMatch(/^The agent changed 2 files\n {2}a.js {2}\+1 -0\n/);
  });

  test.each(PI_VERSIONS)(
    "in Pi %s with no UI it needs --reset-auto-revert, and comes before the child's first request",
    async (version) => {
      const attempt = () => [bash("echo broken > a.js"), resetCall(), bash("cat a.js")];
      const script = [...attempt(), { text: "done" }, ...attempt()];
      const { print, model, read } = await gitScenario({ version, script });
      await print(["Fix it.", "--reset-auto-revert"]);
      expect(model.requests[2].text).toMatch(/taken out of these files.*"a.js"/);
      expect(model.requests[3].last).toBe("a\n");

      await print(["Fix it."]);
      const refused = await print(["-c", "/reset-revert"]);
      expect(refused.stderr).toContain("a revert needs --reset-auto-revert");
      expect([refused.code, read("a.js")]).toEqual([1, "broken\n"]);
    },
  );

  test.each(PI_VERSIONS)(
    "in Pi %s what the user saves while a call waits for consent is not the agent's",
    async (version) => {
      const script = [bash("echo refused > a.js"), bash("echo agent > b.js"), resetCall()];
      const { rpc, sandbox, sh } = await gitScenario({ version, script });
      const asking = `pi.on("tool_call", async ({ toolName }, ctx) => {
        if (toolName === "bash" && !(await ctx.ui.confirm("Run?", ""))) return { block: true };
      });`;
      let asked = 0;
      const onDialog = () => {
        // Changes within one tick of the file system's clock cannot be told apart.
        sh(`sleep 0.05; echo user > user-${++asked}.js; sleep 0.05`);
        return { confirmed: asked === 2 };
      };
      const pi = await rpc([], { ...withExtension(sandbox, asking), onDialog });
      expect((await resetBy(pi, "go")).card).toContain(
        "1 file, still on disk\n    b.js  +1, new\n",
      );
    },
  );

  test("what the user saves in a file while its edit waits for consent stays", async () => {
    const script = [edit("a.js", "1", "agent"), resetCall()];
    const { rpc, sandbox, sh, read } = await gitScenario({ script, files: "seq 6 > a.js" });
    const asking = `pi.on("tool_call", async ({ toolName }, ctx) => {
      if (toolName === "edit") await ctx.ui.confirm("Edit?", "");
    });`;
    const stored = () => sh("find ../agent/debrief -path '*/objects/*' -type f");
    const onDialog = async ({ title }) => {
      if (title !== "Edit?") return { confirmed: true };
      const before = stored();
      sh("echo user >> a.js");
      await expect.poll(stored).not.toBe(before);
      return { confirmed: true };
    };
    const pi = await rpc([], { ...withExtension(sandbox, asking), onDialog });
    await resetBy(pi, "go");
    await pi.command("/reset-revert");
    expect(read("a.js")).toBe("1\n2\n3\n4\n5\n6\nuser\n");
  });

  test("what a script in code mode changes is listed once, unchecked, and reverted", async () => {
    const code = `await tools.write({ path: "b.js", content: "1" });
      await tools.bash({ command: "node --check b.js" });
      await tools.bash({ command: "sh change.sh" });`;
    const { rpc, sandbox, files } = await gitScenario({
      script: [call("codemode", { code }), resetCall()],
      files: "echo a > a.js; echo 'echo x >> a.js' > change.sh",
    });
    const before = files();
    const pi = await rpc(["--tools", "bash,write,codemode,reset_context"], confirming);
    await resetBy(pi, "go");
    const { outcome, changes } = await analyze(sandbox.sessions()[0].file);
    expect([outcome.status, changes.map(({ path }) => path)]).toEqual([
      "unchecked",
      ["b.js", "a.js"],
    ]);
    await pi.command("/reset-revert");
    expect(pi.notices().at(-1)).toMatch(/^Put back 1 file.*a.js .* during `sh change.sh`/s);
    await pi.command("/reset-revert a.js");
    expect(files()).toEqual(before);
  });

  test("snapshots start again after the user has deleted them", async () => {
    const script = [bash("echo x > a.js"), { text: "ok" }, bash("echo y > a.js"), resetCall()];
    const { rpc, sh, read } = await gitScenario({ script });
    const pi = await rpc([], confirming);
    await pi.prompt("go");
    sh("rm -r ../agent/debrief");
    await resetBy(pi, "again");
    await pi.command("/reset-revert");
    expect(pi.notices().at(-1)).toContain("1 snapshot expired or cannot be read");
    expect(read("a.js")).toBe("x\n");
  });

  test("a tool does not wait for a snapshot that hangs, and its changes are left and named", async () => {
    const script = [bash("echo unseen > a.js; touch ../go"), bash("echo seen > b.js"), resetCall()];
    const { rpc, sandbox, sh, files, read } = await gitScenario({ script });
    const slowGit = sandbox.write(
      "../bin/git",
      `#!/bin/sh
      until [ -e "${sandbox.root}/go" ]; do sleep 0.05; done
      exec ${sh("command -v git").trim()} "$@"`,
    );
    chmodSync(slowGit, 0o755);
    sandbox.env.PATH = dirname(slowGit) + delimiter + sandbox.env.PATH;
    const pi = await rpc([], confirming);
    await resetBy(pi, "go");
    await pi.command("/reset-revert");
    expect(pi.ui("confirm")[0].message).toContain("no snapshot (a snapshot took over 5 seconds)");
    expect([Object.keys(files()), read("a.js")]).toEqual([["a.js"], "unseen\n"]);
  });

  test("a call during which Pi was killed is named as having no snapshot", async () => {
    const script = [bash("echo x > b.js"), bash("echo x > a.js; kill -9 $PPID")];
    const { rpc, print } = await gitScenario({ script });
    expect((await print(["go"])).signal).toBe("SIGKILL");
    const pi = await rpc(["-c"]);
    await pi.command("/debrief diff");
    expect(pi.notices().at(-1)).toMatch(/changed 1 file.*\(Pi stopped during the call\)/s);
  });
});

describe.skipIf(process.platform === "win32")("with no snapshots", () => {
  const script = () => [call("write", { path: "b.js", content: "b" }), resetCall()];

  async function expectPlainReset({ rpc, sandbox }, args, why) {
    const pi = await rpc(args, confirming);
    const { card } = await resetBy(pi, "go");
    expect(card).toContain("Changed: 1 file, still on disk: b.js\n");
    expect(pi.notices()).toEqual([card]);
    expect(card).toContain(`There are no snapshots, because ${why}.`);
    await pi.command("/reset-revert");
    expect(pi.notices().at(-1)).toBe(
      `Nothing was reverted. There are no snapshots, because ${why}.`,
    );
    expect(existsSync(join(sandbox.cwd, "b.js"))).toBe(true);
    expect(existsSync(storeOf(sandbox))).toBe(false);
  }

  test("--reset-no-snapshots stores nothing", async () => {
    const started = await gitScenario({ script: script() });
    await expectPlainReset(started, ["--reset-no-snapshots"], "--reset-no-snapshots is set");
  });

  test("a home folder is never recorded", async () => {
    const started = await gitScenario({ script: script() });
    started.sandbox.env.HOME = started.sandbox.cwd;
    await expectPlainReset(started, [], "the git work tree is a home folder");
  });

  test("without git the reset works as before", async () => {
    const started = await scenario({ script: script() });
    started.sandbox.env.PATH = started.sandbox.cwd;
    await expectPlainReset(started, [], "git is not installed");
  });

  test("past the size limit they are off, with one notice", async () => {
    const started = await gitScenario({ script: [bash("sh -c :"), bash("sh -c :"), ...script()] });
    started.sh("for n in $(seq 63); do dd if=/dev/null of=$n bs=1 seek=8000000 2>&1; done");
    const pi = await started.rpc();
    const { card } = await resetBy(pi, "go");
    const why = "the work tree has over 500 MB of files that git does not ignore";
    expect(pi.notices()).toEqual([`Snapshots are off, because ${why}.`, card]);
    const stored = readdirSync(storeOf(started.sandbox), { recursive: true });
    expect(stored.filter((name) => name.endsWith(".pack"))).toEqual([]);
  });
});
