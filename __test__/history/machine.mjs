// A user's machine on which any agent has saved sessions, each at a chosen time.
import { execFileSync } from "node:child_process";
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { written } from "../agents/stories.mjs";
import { moved, shell } from "../cli/shell.mjs";
import { jsonl } from "../library/session-files.mjs";

export const claudeName = (cwd) => cwd.replaceAll(/[^a-z0-9]/gi, "-");

export function machine(sandbox = undefined) {
  const base = shell(sandbox);
  let saved = 0;

  /** `more` are lines to add at the end. `folder` is Claude Code's name for the project. */
  function save(agent, steps, { cwd = base.cwd, minutesAgo = 60, more = [], folder } = {}) {
    const id = `${String(++saved).padStart(8, "0")}-0000-4000-8000-000000000000`;
    const ended = new Date(Date.now() - minutesAgo * 60_000);
    const start = new Date(ended - 60_000 + saved).toISOString();
    const text = written(agent, steps, { cwd, id, start });
    let path;
    if (agent === "pi") {
      const entries = text.trim().split("\n").map(JSON.parse);
      const added = more.map((entry) => ({ parentId: entries.at(-1).id, ...entry }));
      path = base.keep(moved([...entries, ...added], start, { id }), cwd);
    } else {
      path =
        agent === "codex"
          ? join(base.root, ".codex", "sessions", `rollout-${id}.jsonl`)
          : join(base.root, ".claude", "projects", folder ?? claudeName(cwd), `${id}.jsonl`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text + (more.length > 0 ? jsonl(more) : ""));
    }
    utimesSync(path, ended, ended);
    return { id, path };
  }

  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: base.cwd,
      env: base.env,
      stdio: "pipe",
    });

  /** Makes the project a repository, and adds a worktree at each path. */
  function repository(...worktrees) {
    git("init");
    git("commit", "--allow-empty", "-m", "Start");
    for (const path of worktrees) git("worktree", "add", "--detach", path);
  }

  const json = async (args, options) =>
    JSON.parse((await base.run([...args, "--json"], options)).stdout);
  return { ...base, save, git, repository, json };
}
