// Which session a command takes when none is named, what a project is, and a session's title.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLEAN, FALSE_CLAIM } from "../agents/stories.mjs";
import { claudeName, machine } from "./machine.mjs";

const AGENTS = ["pi", "claude-code", "codex"];

test("an old, passing session of Pi does not hide a newer, failing one from the gate", async () => {
  const { save, run, json } = machine();
  const old = save("pi", CLEAN, { minutesAgo: 600 });
  save("claude-code", FALSE_CLAIM);
  expect((await run(["analyze", "--fail-on", "failing"])).code).toBe(3);
  expect((await json(["scan"])).sessions).toHaveLength(2);
  expect((await json(["analyze", "--agent", "pi"])).session.id).toBe(old.id);
  expect((await run(["analyze", "--agent", "cursor"])).code).toBe(2);
});

test("a session in which the agent did nothing is skipped, unless it is at work", async () => {
  const { save, json } = machine();
  const failing = save("codex", FALSE_CLAIM);
  const cleared = "<command-name>/clear</command-name>";
  save("claude-code", [{ user: cleared }], { minutesAgo: 30 });
  save("claude-code", [{ user: "Oops" }, { stop: true }], { minutesAgo: 20 });
  expect((await json(["analyze"])).session.id).toBe(failing.id);
  const asked = save("claude-code", [{ user: "Add the tax" }], { minutesAgo: 10 });
  expect((await json(["analyze"])).session.id).toBe(asked.id);
});

test.each(AGENTS)("%s: subfolders and worktrees are one project", async (agent) => {
  const { save, json, repository, git, cwd, root } = machine();
  const [inside, outside, removed] = [
    join(cwd, ".claude", "worktrees", "tax"),
    join(root, "elsewhere"),
    join(cwd, ".worktrees", "1"),
  ];
  repository(inside, outside, removed);
  git("worktree", "remove", removed);
  const web = join(cwd, "web");
  mkdirSync(web);
  const own = [cwd, web, inside, outside, removed].map((folder, n) =>
    save(agent, CLEAN, { cwd: folder, minutesAgo: 100 - n }),
  );
  save(agent, CLEAN, { cwd: `${cwd}-2`, minutesAgo: 5 });

  for (const from of [cwd, web, outside]) {
    const { sessions } = await json(["scan"], { cwd: from });
    expect(sessions.map(({ id, project }) => [id, project])).toEqual(
      own.map(({ id }) => [id, cwd]),
    );
  }
  const newestIn = async (from) => (await json(["analyze"], { cwd: from })).session.id;
  expect([await newestIn(cwd), await newestIn(inside)]).toEqual([own[1].id, own[2].id]);
});

test("another worktree's session is shown with a notice, but never passes a gate", async () => {
  const { save, run, repository, cwd } = machine();
  const worktree = join(cwd, ".claude", "worktrees", "tax");
  repository(worktree);
  // It began in the main work tree, and then entered this one.
  save("claude-code", CLEAN, { folder: claudeName(worktree) });
  const gate = ["analyze", "--fail-on", "failing"];
  expect((await run(["analyze"])).stderr).toContain("another's newest");
  const refused = await run(gate);
  expect([refused.code, refused.stderr.includes("another work tree")]).toEqual([1, true]);
  expect(await run(gate, { cwd: worktree })).toMatchObject({ code: 0, stderr: "" });
});

test("a repository of dotfiles does not make one project of the home folder", async () => {
  const { save, json, root, git } = machine();
  git("init", root);
  save("codex", CLEAN, { cwd: join(root, "other") });
  expect((await json(["scan"])).sessions).toEqual([]);
});

test("an empty .git folder is no repository", async () => {
  const { save, json, cwd } = machine();
  mkdirSync(join(cwd, ".git"));
  save("codex", CLEAN, { cwd: join(cwd, "other") });
  expect((await json(["scan"])).sessions).toEqual([]);
});

test("CLAUDE_CODE_PROJECT_DIR_NAME names the folder of the project's sessions", async () => {
  const { save, json } = machine();
  const { id } = save("claude-code", CLEAN, { folder: "shop" });
  save("claude-code", CLEAN, { folder: "shop", cwd: "/another/project", minutesAgo: 5 });
  const env = { CLAUDE_CODE_PROJECT_DIR_NAME: "shop" };
  expect((await json(["analyze"], { env })).session.id).toBe(id);
});

test("a title is the user's name for the session, else the agent's, else the request", async () => {
  const { save, json } = machine();
  const byAgent = (aiTitle) => ({ type: "ai-title", aiTitle });
  const plan = [{ user: "Implement the following plan:\n\n# Plan: Round in cents\n\nFirst…" }];
  const named = { type: "event_msg", payload: { type: "thread_name_updated", thread_name: "E" } };
  save("claude-code", CLEAN, { more: [byAgent("Old"), byAgent("A")] });
  save("claude-code", CLEAN, { more: [{ type: "custom-title", customTitle: "B" }, byAgent("C")] });
  save("pi", CLEAN, { more: [{ type: "session_info", id: "name", name: "D" }] });
  save("codex", CLEAN, { more: [named] });
  save("claude-code", plan, { more: [byAgent("Coding session")] });
  const titles = (await json(["scan"])).sessions.map(({ title }) => title);
  expect(titles.sort()).toEqual(["A", "B", "D", "E", "Round in cents"]);
});
