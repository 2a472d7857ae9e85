// A git project for the agent to damage, and a way to compare all of its bytes.
import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { call } from "../support/mock-model.mjs";
import { scenario } from "../support/scenario.mjs";

const COMMIT = "git -c user.name=test -c user.email=test@example.invalid commit -qm start";

export const bash = (command) => call("bash", { command });
export const edit = (path, oldText, newText) =>
  call("edit", { path, edits: [{ oldText, newText }] });

/** A scenario whose project has committed what `files`, a shell script, makes. */
export async function gitScenario({ files = "echo a > a.js", ...options }) {
  const started = await scenario(options);
  const { cwd, env } = started.sandbox;
  const sh = (script) => execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" });
  sh(`git init -q --template= . 2>&1\n${files}\ngit add -A\n${COMMIT}`);
  return {
    ...started,
    sh,
    read: (path) => readFileSync(join(cwd, path), "utf8"),
    files: () => projectFiles(cwd),
    gitFolder: () => tree(join(cwd, ".git"), /^$/),
  };
}

export const projectFiles = (cwd) => tree(cwd, /^\.(git|agent-postmortem)(\/|$)/);

function tree(root, skipped) {
  const found = {};
  for (const name of readdirSync(root, { recursive: true })) {
    if (skipped.test(name)) continue;
    const path = join(root, name);
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) found[name] = `-> ${readlinkSync(path)}`;
    else found[name] = [stats.mode, stats.isFile() ? readFileSync(path, "latin1") : ""];
  }
  return found;
}

export const confirming = { onDialog: () => ({ confirmed: true }) };
