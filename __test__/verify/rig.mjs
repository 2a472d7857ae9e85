// A git project with some work in it, and a temporary folder of its own to look for copies in.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { shell } from "../cli/shell.mjs";
import { NODE } from "./projects.mjs";

export const CODE = { total: 2, tax: 5 };
export const SUMS = { name: "sums", calls: "total", wants: 2 };
export const TAXES = { name: "taxes", calls: "tax", wants: 5 };

/** The sandbox has a home of its own, in which the toolchains are not. */
const TOOLCHAINS = {
  CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  GOCACHE: process.env.GOCACHE ?? join(homedir(), ".cache", "go-build"),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => name.includes("CARGO"))),
};

export const isInstalled = ({ probe }) => spawnSync("sh", ["-c", probe]).status === 0;

/** `before` is committed. `sandbox` is that of a scenario. */
export function project(before = NODE.files(CODE, [SUMS, TAXES]), sandbox = undefined) {
  const machine = shell(sandbox);
  const temporary = join(machine.root, "tmp");
  mkdirSync(temporary);
  Object.assign(machine.env, TOOLCHAINS, { TMPDIR: temporary });
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: machine.cwd, env: machine.env }).toString();
  const change = (files) => {
    for (const [path, text] of Object.entries(files)) machine.write(path, text);
  };
  const commit = (subject = "Work") => git("add", "--all") + git("commit", "-qm", subject);
  change(before);
  git("init", "-q", "-b", "main");
  commit("Start");
  return {
    ...machine,
    git,
    change,
    commit,
    /** The JSON, with the exit `code`. */
    async verify(args = ["--base", "HEAD", "--yes"], options = undefined) {
      const { stdout, stderr, code } = await machine.run(["verify", "--json", ...args], options);
      if (!stdout) throw new Error(`Exit code ${code}: ${stderr}`);
      return { ...JSON.parse(stdout), code };
    },
    copies: () => readdirSync(temporary).filter((name) => name.startsWith("pi-debrief")),
    /** Every path with its mode, time and content, `.git` included. */
    state: () => stateOf(machine.cwd),
  };
}

function stateOf(folder) {
  const state = {};
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory()) state[name] = stateOf(path);
    else if (stats.isSymbolicLink()) state[name] = readlinkSync(path);
    else {
      const digest = createHash("sha1").update(readFileSync(path)).digest("hex");
      state[name] = `${stats.mode} ${stats.mtimeMs} ${digest}`;
    }
  }
  return state;
}

/** The age of each failure, by the last word of its name. */
export const ages = ({ checks }) =>
  Object.fromEntries(
    checks.flatMap((it) => it.failures).map(({ name, old }) => [name.split(/[ _:]/).at(-1), old]),
  );

/** A process that nobody has waited for yet does not count. */
export function isAlive(id) {
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", `${id}`], { encoding: "utf8" });
  return /^\s*[^Z\s]/.test(stdout);
}
