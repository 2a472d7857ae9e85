// A git project for the agent to damage, and a way to compare all of its bytes.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { call } from "../support/mock-model.mjs";
import { scenario } from "../support/scenario.mjs";

const IDENTITY = "[user]\nname = test\nemail = test@example.invalid\n";

export const bash = (command) => call("bash", { command });
export const write = (path, content) => call("write", { path, content });
export const edit = (path, oldText, newText) =>
  call("edit", { path, edits: [{ oldText, newText }] });

/** A scenario whose project has committed what `files`, a shell script, makes. */
export async function gitScenario({ files = "echo a > a.js", ...options }) {
  const started = await scenario(options);
  const { cwd, env } = started.sandbox;
  const sh = (script) => execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" });
  started.sandbox.write("../.gitconfig", IDENTITY);
  sh(`git init -q --template= -b main . 2>&1\n${files}\ngit add -A\ngit commit -qm start`);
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

/** Like a run of the tests, which lasts until `duringCommand` lets it go. */
export const WAITING = bash("sh ../wait.sh");

/**
 * Sends a prompt, and does `meanwhile` while the agent's `WAITING` command runs. Resolves when the
 * run has ended.
 */
export async function duringCommand({ sandbox, sh }, pi, meanwhile) {
  const [running, go] = ["running", "go"].map((name) => join(sandbox.root, name));
  sandbox.write("../wait.sh", `touch ${running}; until [ -e ${go} ]; do sleep 0.02; done`);
  const run = pi.prompt("Run the tests.");
  await expect.poll(() => existsSync(running)).toBe(true);
  // Changes within one tick of the file system's clock cannot be told apart.
  sh("sleep 0.03");
  await meanwhile();
  sh(`rm ${running}; touch ${go}`);
  await run;
}

/** Runs a command of ours. Gives what it asked, if it asked, and then what it said. */
export async function said(pi, command) {
  const from = pi.events.length;
  await pi.command(command);
  const shown = pi.events.slice(from).filter(({ type }) => type === "extension_ui_request");
  return shown.flatMap(({ title, message }) => [title, message].filter(Boolean)).join("\n");
}
