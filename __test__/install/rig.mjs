// A user's machine, seen from outside the checkout: a git host, Pi, npm, and a project that uses
// the library.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { manifestIn, npmCommand } from "../../scripts/run.mjs";
import { FAILURE, ownPi, REPORT, readArtifact, rigOf } from "../postmortem/rig.mjs";
import { resetBy, resetCall } from "../reset/helpers.mjs";
import { call } from "../support/mock-model.mjs";
import { runPi } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { git } from "./repository.mjs";

export const VERSION = manifestIn(PACKAGE).version;

/** Git is told below to find this in a local folder, so nothing listens there. */
export const SOURCE = "git:127.0.0.1/owner/pi-debrief";

/** The limit for a test that may compile the addon from nothing. */
export const COMPILING_MS = 3_600_000;

/** Resolves with {code, stdout, stderr}. */
export const exec = (program, args, options) =>
  new Promise((done) =>
    execFile(program, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      done({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );

/** The output of a command that must succeed. */
export async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}

export function npm(npmArgs, options) {
  const { program, args } = npmCommand(npmArgs);
  return exec(program, args, options);
}

export const release = (repository, args, env = {}) =>
  exec(process.execPath, ["scripts/release.mjs", ...args], {
    cwd: repository,
    env: { ...ownEnv(), ...env },
  });

/**
 * This process's variables, which a compiler needs, less those that `npm test` set for this
 * package.
 */
const ownEnv = () => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|path$)/i.test(name)),
  ),
  PATH: process.env.PATH,
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
});

/** A folder that holds cargo may hold git too, so links to its other programs stand in for it. */
function pathWithoutCargo(path, scratch) {
  const without = (folder, index) => {
    if (!["cargo", "cargo.exe"].some((name) => existsSync(join(folder, name)))) return [folder];
    if (process.platform === "win32") return [];
    const links = join(scratch, `bin-${index}`);
    mkdirSync(links);
    for (const name of readdirSync(folder)) {
      if (!/^(cargo|rust)/.test(name)) symlinkSync(join(folder, name), join(links, name));
    }
    return [links];
  };
  return path.split(delimiter).flatMap(without).join(delimiter);
}

/**
 * A machine that has Rust only if `cargo` is set. npm is offline, unless `env` says otherwise.
 * `host` is the folder of a `hostedRepository`, and `program` another way to start Pi.
 */
export async function machine({ version, host, cargo = false, env: extra = {}, program } = {}) {
  const world = await ownPi({ version });
  const { sandbox } = world;
  const env = {
    ...ownEnv(),
    PATH: cargo ? sandbox.env.PATH : pathWithoutCargo(sandbox.env.PATH, sandbox.root),
    PI_OFFLINE: "1",
    PI_CODING_AGENT_DIR: sandbox.agentDir,
    npm_config_offline: "true",
    npm_config_cache: join(sandbox.root, "npm-cache"),
    ...(host && {
      GIT_ALLOW_PROTOCOL: "file",
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `url.${pathToFileURL(host)}/.insteadOf`,
      GIT_CONFIG_VALUE_0: "https://127.0.0.1/",
    }),
    ...extra,
  };
  return {
    sandbox,
    env,
    /** Where Pi puts `SOURCE`. */
    clone: join(sandbox.agentDir, "git", "127.0.0.1", "owner", "pi-debrief"),
    piInstall(source) {
      const options = {
        version,
        program,
        extensions: [],
        args: ["install", source],
        timeoutMs: COMPILING_MS,
      };
      return succeeds(runPi({ ...options, sandbox: { ...sandbox, env } }));
    },
    /** Starts Pi with what is installed, and with `extensions`. */
    startPi: async (extensions = []) =>
      rigOf({ ...world, pi: await world.rpc([], { extensions, program }) }),
    /** A failing attempt in a git project, a reset with its verdict, and a revert. */
    async expectVerdictAndRevert(extensions = []) {
      const file = sandbox.write("lamp.js", "mine");
      git(sandbox.cwd, "init", "--quiet");
      const pi = await world.rpc([], {
        extensions,
        program,
        onDialog: () => ({ confirmed: true }),
      });
      const breaking = call("write", { path: "lamp.js", content: "not (JavaScript" });
      const check = call("bash", { command: "node --check lamp.js" });
      rigOf({ ...world, pi }).reply("agent", breaking, check, resetCall());
      expect((await resetBy(pi, "Mend the lamp.")).card).toContain("Outcome: failing");
      await pi.command("/reset-revert");
      expect(readFileSync(file, "utf8")).toBe("mine");
      await pi.stop();
    },
    /** Makes the project in consumer/, with `npm install ...args` run in it. */
    async consumer(...args) {
      const cwd = join(sandbox.root, "my app");
      cpSync(join(PACKAGE, "__test__", "install", "consumer"), cwd, { recursive: true });
      await succeeds(npm(["install", ...args], { cwd, env }));
      return { cwd, env };
    },
  };
}

/**
 * A real failure, then `/postmortem`, whose saved report must hold the reply and rest on the
 * addon's evidence.
 */
export async function expectPostmortem(rig) {
  await rig.fail();
  await rig.compact();
  const record = await rig.review();
  expect(record, rig.notices().join("\n")).toMatchObject({
    status: "completed",
    artifact_status: "saved",
  });
  expect(rig.requests("review")[0].text).toContain(FAILURE);
  expect(readArtifact(rig.pathOf(record)).body).toContain(REPORT);
  expect(rig.pi.errors()).toEqual([]);
  await rig.pi.stop();
}

/** Pi starts quietly and the reset works. Gives what `/postmortem` says. */
export async function expectOnlyReset(rig) {
  expect(rig.pi.notices()).toEqual([]);
  await rig.pi.command("/postmortem");
  const notice = rig.notices().at(-1);
  expect(rig.requests()).toEqual([]);
  rig.reply("agent", resetCall());
  expect((await resetBy(rig.pi, "Mend the lamp.")).editor).toContain("The bug is in the parser.");
  expect(rig.pi.errors()).toEqual([]);
  await rig.pi.stop();
  return notice;
}

/**
 * `import`, `require` and the command, under one runtime. Gives the line that names the runtime.
 */
export async function expectLibrary(consumer, [program, ...args] = [process.execPath]) {
  const bin = join("node_modules", "pi-debrief", manifestIn(PACKAGE).bin["pi-debrief"]);
  expect(
    await succeeds(exec(program, [...args, bin, "analyze", "session.jsonl"], consumer)),
  ).toContain("lamp-driver");
  return succeeds(exec(program, [...args, "use.mjs"], consumer));
}

/** The command through npm's link to it, and the types through `tsc`. */
export async function expectCommandAndTypes(consumer) {
  const command = npm(["exec", "--no", "--", "pi-debrief", "analyze", "session.jsonl"], consumer);
  expect(await succeeds(command)).toContain("lamp-driver");
  const typescript = join(PACKAGE, "node_modules", "typescript");
  await succeeds(
    exec(process.execPath, [join(typescript, manifestIn(typescript).bin.tsc)], consumer),
  );
}

/** Every file under a folder, with forward slashes. */
export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll("\\", "/"));
