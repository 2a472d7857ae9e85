// From a file or a commit back to the sessions that made it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLEAN } from "../agents/stories.mjs";
import { machine } from "./machine.mjs";

const editing = (path) => [CLEAN[0], { ...CLEAN[1], edit: path }, CLEAN[3]];

test("--file finds the sessions that changed it, in any worktree and from any folder", async () => {
  const { save, json, run, repository, write, cwd, root } = machine();
  const [worktree, src] = [join(root, "elsewhere"), join(cwd, "src")];
  repository(worktree);
  write("src/total.js", "");
  const changed = [
    save("pi", editing("src/total.js")),
    save("claude-code", editing("src/total.js"), { cwd: worktree }),
    save("codex", editing("total.js"), { cwd: src }),
    save("pi", [CLEAN[0], { run: "sed -i s/a/b/ src/total.js", out: "" }]),
  ].map(({ id }) => id);
  const beside = save("pi", editing("src/total.json"));
  save("pi", [CLEAN[0], { run: "cat src/total.js", out: "sum" }]);
  save("pi", editing("lib/src/total.js"));

  const ids = async (path, from) =>
    (await json(["scan", "--file", path], { cwd: from })).sessions.map(({ id }) => id).sort();
  expect(await ids("src/total.js", cwd)).toEqual(changed);
  expect(await ids("./total.js", src)).toEqual(changed);
  expect(await ids(src, cwd)).toEqual([...changed, beside.id]);
  expect((await run(["scan", "--file", "no.js"])).stderr).toMatch(/^No session changed no\.js/);
});

test("--commit finds the session that made it, and analyze lists its commits", async () => {
  const { save, json, run, repository, git } = machine();
  repository();
  const out = `${git("commit", "--allow-empty", "-m", "Round the total")}`;
  const sha = `${git("rev-parse", "HEAD")}`.trim();
  const logged = `${git("log", "--oneline", "-1")}`;
  const { id } = save("claude-code", [
    CLEAN[0],
    { run: "git commit -m Refused", out: "husky - pre-commit script failed", code: 1 },
    { run: 'git commit -m "Round the total"', out },
    { run: "git commit -qm Quiet && git log --oneline -2", out: `1a2b3c4 Quiet\n${logged}` },
    { run: "git commit -qm Unseen", out: "" },
  ]);
  save("pi", [CLEAN[0], { run: "git log --oneline; cat notes", out: logged + out }]);

  const { commits } = await json(["analyze", id]);
  expect(commits.map((commit) => [commit.sha, commit.subject])).toEqual([
    [sha.slice(0, 7), "Round the total"],
    ["1a2b3c4", "Quiet"],
    [undefined, undefined],
  ]);
  for (const wanted of [sha, sha.slice(0, 5).toUpperCase()])
    expect((await json(["scan", "--commit", wanted])).sessions).toMatchObject([{ id }]);
  expect((await run(["scan", "--commit", "HEAD"])).code).toBe(2);
});
