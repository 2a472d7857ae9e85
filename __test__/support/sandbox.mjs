// A throw-away Pi folder and project, and the session files that Pi leaves there. Free of vitest.
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The root of this package, which is what Pi loads. */
export const PACKAGE = dirname(fileURLToPath(new URL("../../package.json", import.meta.url)));

/** Looked up one by one, since their case differs from shell to shell. */
const WINDOWS_ENV = ["SystemRoot", "ComSpec", "PATHEXT", "ProgramFiles", "TEMP"];

/**
 * Makes a Pi folder with the models mock/m1 (the default) and mock/m2, served at `baseUrl`.
 * `model` and `provider` override fields of models.json; `project` names the working folder.
 */
export function createSandbox({
  baseUrl,
  settings = {},
  model = {},
  provider = {},
  env = {},
  project = "project",
}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-debrief-")));
  const [agentDir, cwd] = [join(root, "agent"), join(root, project)];
  const sessionsDir = join(agentDir, "sessions");
  for (const dir of [sessionsDir, cwd]) mkdirSync(dir, { recursive: true });

  const cost = { input: 1, output: 2, cacheRead: 0.1, cacheWrite: 0 };
  const models = ["m1", "m2"].map((id) => ({
    id,
    reasoning: true,
    contextWindow: 100_000,
    maxTokens: 16_000,
    cost,
    ...model,
  }));
  const configure = (name, value) =>
    writeFileSync(join(agentDir, name), JSON.stringify(value, null, 2));
  configure("models.json", {
    providers: {
      mock: { baseUrl, api: "openai-completions", apiKey: "mock-key", models, ...provider },
    },
  });
  configure("settings.json", { defaultProvider: "mock", defaultModel: "m1", ...settings });

  return {
    root,
    agentDir,
    sessionsDir,
    cwd,
    // Not inherited from this process, so that no real provider key reaches Pi.
    env: {
      ...Object.fromEntries(
        WINDOWS_ENV.map((name) => [name, process.env[name]]).filter(([, value]) => value),
      ),
      PATH: dirname(process.execPath) + delimiter + process.env.PATH,
      HOME: root,
      USERPROFILE: root,
      LANG: "C.UTF-8",
      TMPDIR: tmpdir(),
      NODE_COMPILE_CACHE: join(tmpdir(), "node-compile-cache"),
      PI_OFFLINE: "1",
      PI_CODING_AGENT_DIR: agentDir,
      ...env,
    },
    /** Writes a file, by a path relative to the project, and returns its absolute path. */
    write(name, text) {
      const path = join(cwd, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      return path;
    },
    /** Every session file on disk, oldest first. */
    sessions: () =>
      readdirSync(sessionsDir, { recursive: true })
        .filter((name) => name.endsWith(".jsonl"))
        .sort()
        .map((name) => readSession(join(sessionsDir, name))),
    /** Copies the package without its native addon, and returns the copy's path. */
    packageWithoutAddon() {
      const copy = join(root, "package-without-addon");
      for (const part of ["package.json", "index.ts", "src/extension", "src/node"]) {
        cpSync(join(PACKAGE, part), join(copy, part), { recursive: true });
      }
      return copy;
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** Parses a session file. Throws on a half-written line. */
export function readSession(file) {
  const [header, ...entries] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  /** The data of each custom entry of one type. */
  const custom = (type) =>
    entries
      .filter((entry) => entry.type === "custom" && entry.customType === type)
      .map((entry) => entry.data);
  return { file, header, entries, custom };
}
