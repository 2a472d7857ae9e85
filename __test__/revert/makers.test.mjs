// Who made a change, and what an undo then does with it, in real Pi.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { batch, resetBy, resetCall, withExtension } from "../reset/helpers.mjs";
import { gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import {
  bash,
  confirming,
  duringCommand,
  edit,
  gitScenario,
  said,
  WAITING,
  write,
} from "./project.mjs";

const DONE = { text: "Done." };

/** Pi, after the agent has answered one request with `script`. `before` is the user's script. */
async function afterRun({ before = "true", ...options }) {
  const started = await gitScenario(options);
  started.sh(before);
  const start = started.files();
  const pi = await started.rpc([], confirming);
  await pi.prompt("Go.");
  return { ...started, pi, start };
}

/** Resets, and gives what `/reset-revert` then asks and says. */
async function resetAndRevert(pi, paths = "") {
  await resetBy(pi, "/reset-context");
  return said(pi, `/reset-revert ${paths}`);
}

describe.skipIf(process.platform === "win32")("a change that is the agent's", () => {
  test("is taken out: an edit, a writer's target, and what git wiped", async () => {
    const { pi, files, start } = await afterRun({
      files: "for name in a b c d e f g; do echo $name > $name.js; done",
      before: "echo work | tee -a f.js g.js untracked.js",
      script: [
        bash("git stash -q"),
        bash("git clean -fdq"),
        bash("echo x > e.js"),
        bash("git reset --hard -q"),
        batch(edit("a.js", "a", "edited"), write("new/deep/n.js", "new")),
        bash("rm b.js; mv c.js moved.js; sed -i.bak s/d/x/ d.js; rm d.js.bak; echo x > out.txt"),
      ],
    });
    const text = await said(pi, "/debrief undo");
    expect(text).toContain("Take the agent's changes out of 10 files?");
    expect(text).not.toContain("Left");
    expect(files()).toEqual(start);
  });

  test.each(PI_VERSIONS)("in Pi %s is found under a path that starts with @", async (version) => {
    const { pi, files, start } = await afterRun({
      version,
      files: "mkdir @types types; echo a | tee @types/a.d.ts types/a.d.ts",
      script: [edit("@types/a.d.ts", "a", "b"), write("@types/new\u3000one.d.ts", "new")],
    });
    expect(files()).not.toEqual(start);
    expect(await resetAndRevert(pi)).toContain("Put back 2 files");
    expect(files()).toEqual(start);
  });
});

describe.skipIf(process.platform === "win32")("a change that is not the agent's", () => {
  test("stays: one between calls, and one during a command that cannot write", async () => {
    const thinking = gate();
    const script = [edit("a.js", "1", "agent"), thinking.hold(bash("cat ../pipe; sleep 0"))];
    const { rpc, model, sh, read } = await gitScenario({ script, files: "seq 9 > a.js" });
    const pi = await rpc([], confirming);
    const run = pi.prompt("Go.");
    await model.waitForRequest(() => model.requests.length === 2);
    sh("mkfifo ../pipe; echo thinking >> a.js");
    thinking.open();
    await pi.waitFor((event) => event.type === "tool_execution_update");
    sh("(echo sleeping >> a.js; echo mine > notes.txt) > ../pipe");
    await run;
    expect(await said(pi, "/debrief undo")).not.toContain("notes.txt");
    expect(read("a.js")).toMatch(/^1\n.*9\nthinking\nsleeping\n$/s);
    expect(read("notes.txt")).toBe("mine\n");
  });

  test("stays: one by the user's own command, while the agent's runs", async () => {
    const started = await gitScenario({ script: [write("b.js", "agent"), WAITING] });
    const pi = await started.rpc([], confirming);
    await duringCommand(started, pi, () => pi.send("bash", { command: "echo mine > mine.js" }));
    expect(await resetAndRevert(pi)).not.toContain("mine.js");
    expect(Object.keys(started.files())).toEqual(["a.js", "mine.js"]);
  });

  test("stays: one by a second Pi, which can undo it itself", async () => {
    const script = [write("b.js", "first"), WAITING, write("c.js", "second"), bash("rm a.js")];
    const started = await gitScenario({ script });
    const [first, second] = [await started.rpc([], confirming), await started.rpc([], confirming)];
    await duringCommand(started, first, () => second.prompt("Meanwhile."));
    expect(await resetAndRevert(first)).not.toMatch(/[ac]\.js/);
    expect(Object.keys(started.files())).toEqual(["c.js"]);
    await second.command("/debrief undo");
    expect(Object.keys(started.files())).toEqual(["a.js"]);
  });

  test.each([
    ["command", bash("echo agent >> a.js")],
    ["write", write("a.js", "agent")],
  ])("stays: a save in the target of a %s that waits for consent", async (_, reply) => {
    const { rpc, sandbox, sh, read } = await gitScenario({ script: [reply] });
    const asking = `pi.on("tool_call", async (_, ctx) => void (await ctx.ui.confirm("Run?", "")));`;
    const stored = () => sh("find ../agent/debrief -path '*/objects/*' -type f");
    const onDialog = async ({ title }) => {
      if (title !== "Run?") return { confirmed: true };
      const before = stored();
      sh("echo user >> a.js");
      await expect.poll(stored).not.toBe(before);
      sh("sleep 0.1");
      return { confirmed: true };
    };
    const pi = await rpc([], { ...withExtension(sandbox, asking), onDialog });
    await pi.prompt("Go.");
    await pi.command("/debrief undo");
    expect(read("a.js")).toBe("a\nuser\n");
  });
});

describe.skipIf(process.platform === "win32")("an unsure change", () => {
  test.each(PI_VERSIONS)(
    "in Pi %s, as the user's save during the tests, stays and is listed however long the list",
    async (version) => {
      const many = Array.from({ length: 25 }, (_, n) => write(`new${n}.js`, "agent"));
      const started = await gitScenario({ version, script: [batch(...many), WAITING] });
      const pi = await started.rpc([], confirming);
      await duringCommand(started, pi, () => started.sh("echo mine | tee -a a.js zebra.txt"));
      const text = await resetAndRevert(pi);
      for (const n of many.keys()) expect(text).toContain(`  new${n}.js  +1, new\n`);
      expect(text).toContain(`Left unless you name them:
  a.js  +1 -0: it changed during \`sh ../wait.sh\`
  zebra.txt  +1, new: it changed during \`sh ../wait.sh\``);
      expect(Object.keys(started.files())).toEqual(["a.js", "zebra.txt"]);
      expect(started.read("a.js")).toBe("a\nmine\n");
    },
  );

  test("in a folder that a command only names stays until it is named itself", async () => {
    const { pi, files, start } = await afterRun({
      files: "mkdir tests; echo a > tests/a.js; echo 'echo tidy >> $1/a.js' > format.sh",
      script: [bash("sh format.sh tests/")],
    });
    const formatted = files();
    expect(await said(pi, "/debrief undo tests")).toMatch(/nothing to undo.*sh format.sh tests/s);
    expect(files()).toEqual(formatted);
    await pi.command("/debrief undo tests/a.js");
    expect(files()).toEqual(start);
  });

  test("is taken out by --reset-auto-revert", async () => {
    const { print, read } = await gitScenario({
      files: "echo a > a.js; echo 'echo tidy >> a.js' > format.sh",
      script: [bash("sh format.sh"), resetCall()],
    });
    await print(["Go.", "--reset-auto-revert"]);
    expect(read("a.js")).toBe("a\n");
  });

  test("that was reverted by name comes back after the fresh agent edits its lines", async () => {
    const started = await gitScenario({ script: [WAITING, DONE, edit("a.js", "a", "fresh")] });
    const pi = await started.rpc([], confirming);
    await duringCommand(started, pi, () => started.sh("echo mine > a.js"));
    await resetAndRevert(pi, "a.js");
    await pi.prompt("Try again.");
    await pi.command("/reset-undo");
    await pi.waitForNotice(/a.js: .* conflicts, so the undone version goes to a.js.undone/);
    expect([started.read("a.js"), started.read("a.js.undone")]).toEqual(["fresh\n", "mine\n"]);
  });
});

describe.skipIf(process.platform === "win32")("a change that is git's", () => {
  const project = "echo a > a.js; mkdir lib docs; echo l > lib/l.js; echo d > docs/d.md";
  /** A teammate's work on `main`, and the user's own on `work`, which is checked out. */
  const branches = (own) => `git branch work; echo team | tee a.js team.js; git add .
    git commit -qm team; git checkout -q work; ${own}; git add .; git commit -qm own`;

  test("in a merge that conflicted stays, then and after the merge is committed", async () => {
    const { pi, sh, files } = await afterRun({
      files: project,
      before: branches("echo own > a.js"),
      script: [write("b.js", "agent"), bash("git merge main"), write("a.js", "resolved\n")],
    });
    const merging = files();
    expect(await resetAndRevert(pi)).toMatch(/A merge is under way.*`git merge --abort`/);
    expect(files()).toEqual(merging);

    sh("git commit -qam merge");
    expect(await said(pi, "/reset-revert")).toContain(
      "team.js: git changed it during `git merge main`",
    );
    const { "b.js": _, ...merged } = merging;
    expect(files()).toEqual(merged);
  });

  test.each([
    ["git pull --no-rebase --no-edit . main", "team.js", /`git reset --keep [0-9a-f]{10}`/],
    ["git checkout main", "team.js", /`git checkout work`/],
    ["git rebase main", "team.js", /`git reset --keep [0-9a-f]{10}`/],
    ["git sparse-checkout add docs", "docs/d.md", /`git sparse-checkout set`/],
  ])("after `%s` stays, and the way back is named", async (command, path, wayBack) => {
    const sparse = command.includes("sparse") ? "; git sparse-checkout set lib" : "";
    const { pi, sh, sandbox } = await afterRun({
      files: project,
      before: branches("echo own > own.js") + sparse,
      script: [bash(command), edit("lib/l.js", "l", "agent")],
    });
    const text = await resetAndRevert(pi);
    expect(text).toContain(`${path}: git changed it during \`${command}\``);
    expect(text).toMatch(wayBack);
    expect([sh("git status --short"), existsSync(join(sandbox.cwd, path))]).toEqual(["", true]);
  });
});

describe.skipIf(process.platform === "win32")("what stays unless it is named", () => {
  test("a database, which the user has added rows to", async () => {
    const started = await gitScenario({ script: [bash("cp ../migrated.db app.db")] });
    const open = (path) => new DatabaseSync(join(started.sandbox.cwd, path));
    for (const [path, sql] of [
      ["app.db", ""],
      ["../migrated.db", "create table orders (item); insert into users values (zeroblob(50000))"],
    ]) {
      const database = open(path);
      database.exec(`pragma journal_mode = wal; create table users (name); ${sql}`);
      database.close();
    }
    const pi = await started.rpc([], confirming);
    await pi.prompt("Migrate.");
    const live = open("app.db");
    live.exec("insert into orders values ('mine')");

    expect(await resetAndRevert(pi)).toMatch(/app.db .*: it is a database/);
    expect(await said(pi, "/reset-revert app.db")).toMatch(/app.db: .* database that is open/);
    live.close();
    const later = open("app.db");
    expect(later.prepare("pragma integrity_check").get().integrity_check).toBe("ok");
    expect(later.prepare("select item from orders").get().item).toBe("mine");
    later.close();
  });

  test("the only copy of an ignored file that the agent deleted", async () => {
    const { pi, read } = await afterRun({
      files: "echo .env > .gitignore",
      before: "echo KEY=1 > .env",
      script: [bash("cp .env settings.backup"), bash("rm .env")],
    });
    const text = await resetAndRevert(pi);
    expect(text).toContain("settings.backup  +1, new: it may be the only copy of .env");
    expect(text).toContain(".env: it was deleted or moved");
    expect(read("settings.backup")).toBe("KEY=1\n");
  });

  test("work that the user has committed", async () => {
    const { pi, sh, read } = await afterRun({
      script: [edit("a.js", "a", "b"), write("c.js", "c")],
    });
    sh("git commit -qam mine");
    expect(await resetAndRevert(pi)).toContain("a.js  +1 -1: it has been committed since");
    expect([sh("git status --short"), read("a.js")]).toEqual(["", "b\n"]);
    await pi.command("/reset-revert a.js");
    expect(read("a.js")).toBe("a\n");
  });
});

describe.skipIf(process.platform === "win32")("what has no snapshot", () => {
  test("a change in a submodule is named", async () => {
    const { pi, read } = await afterRun({
      files: `git init -q ../lib; (cd ../lib; echo l > l.js; git add .; git commit -qm l)
        git -c protocol.file.allow=always submodule -q add ../lib lib
        echo 'echo x >> lib/l.js' > change.sh`,
      script: [bash("sh change.sh")],
    });
    expect(await resetAndRevert(pi)).toContain("lib/l.js: it is in a submodule");
    expect(read("lib/l.js")).toBe("l\nx\n");
  });

  test("a file with a clean filter is kept whole, and the patch of the others applies", async () => {
    const { pi, sh, read } = await afterRun({
      files: `git config filter.upper.clean 'tr a-z A-Z'
        echo '*.txt filter=upper' > .gitattributes
        echo a | tee a.js b.txt`,
      script: [edit("a.js", "a", "agent"), edit("b.txt", "a", "agent")],
    });
    const [, copy] = /Git filters b.txt, so it is kept whole, as (\S+)\./.exec(
      await resetAndRevert(pi),
    );
    expect([read("a.js"), read("b.txt")]).toEqual(["a\n", "a\n"]);
    sh("git apply .agent-postmortem/attempts/*.patch");
    expect([read("a.js"), read(copy)]).toEqual(["agent\n", "agent\n"]);
  });

  test("a file that git has come to ignore is no longer copied", async () => {
    const script = [write("b.js", "1"), DONE, bash("echo AGENT >> local.env"), write("b.js", "2")];
    const { pi, sh, read } = await afterRun({ script, before: "echo EARLY > local.env" });
    sh("echo local.env > .gitignore; echo SECRET >> local.env");
    await pi.prompt("Go on.");
    await resetAndRevert(pi);
    const stored = sh("cd ../agent/debrief/snapshots/*/; git cat-file --batch-all-objects --batch");
    expect(stored).toContain("EARLY");
    expect(stored).not.toContain("SECRET");
    expect(read("local.env")).toBe("EARLY\nSECRET\nAGENT\n");
  });
});
