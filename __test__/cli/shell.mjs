// A user's machine for the command: a home, a project, Pi's session folder, and none of this
// process's variables.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { BIN } from "../../scripts/run.mjs";
import { entriesOf, jsonl, toolUse, user } from "../library/session-files.mjs";
import { createSandbox } from "../support/sandbox.mjs";

export const CAUSE = "src/a.ts(1,1): error TS2304: Cannot find name 'rate'.";

export const failingBuild = (cause = CAUSE) =>
  toolUse("bash", { command: "npm run build" }, `${cause}\n\nCommand exited with code 2`, true);

/** Its failures are the entries e4, e6 and e8. */
export const failingSession = () =>
  entriesOf(user("Make the build pass"), failingBuild(), failingBuild(), failingBuild());

/** Far more than a window of 8,192 tokens holds. */
export const longSession = () =>
  entriesOf(
    ...Array.from({ length: 120 }, (_, n) =>
      user(`Request ${n}: ${"please go on and on ".repeat(30)}`),
    ),
  );

/** The same entries as another session, which starts on `date`. */
export function moved([header, ...entries], date, fields) {
  const at = (index) => new Date(Date.parse(date) + index * 1000).toISOString();
  return [
    { ...header, timestamp: at(0), ...fields },
    ...entries.map((entry, n) => ({ ...entry, timestamp: at(n) })),
  ];
}

/** The text of each report under a folder. */
export function reportsIn(folder) {
  const reports = join(folder, ".agent-postmortem", "reports");
  return (existsSync(reports) ? readdirSync(reports) : []).map((name) =>
    readFileSync(join(reports, name), "utf8"),
  );
}

/** `sandbox` is that of a scenario. By default there is a new one, which ends with the test. */
export function shell(sandbox = undefined) {
  const machine = sandbox ?? createSandbox({ env: { TZ: "UTC" } });
  if (!sandbox) onTestFinished(machine.remove);

  function start(args, { env, cwd = machine.cwd } = {}) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...machine.env, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  }
  async function ended(child) {
    const [stdout, stderr, [code, signal]] = await Promise.all([
      child.stdout.destroyed ? "" : text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { stdout, stderr, code, signal };
  }
  return {
    ...machine,
    start,
    ended,
    run: (args, options) => ended(start(args, options)),
    /** Saves a session where Pi keeps those of the project `cwd`. */
    keep([header, ...entries], cwd = machine.cwd) {
      const folder = `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
      const file = join(machine.sessionsDir, folder, `${header.id}.jsonl`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, jsonl([{ ...header, cwd }, ...entries]));
      return file;
    },
  };
}
