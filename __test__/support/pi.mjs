// Drives real Pi from outside, in RPC, print or json mode. Free of vitest: the demo uses it too.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PACKAGE } from "./sandbox.mjs";

/** The supported versions of Pi, newest first, and the packages that hold them. */
const PI_PACKAGES = { "1.11.0": "@earendil-works/pi-coding-agent", "0.85.1": "pi-085" };
export const PI_VERSIONS = Object.keys(PI_PACKAGES);

const DIALOGS = new Set(["select", "confirm", "input", "editor"]);

export const piFolder = (version) => join(PACKAGE, "node_modules", PI_PACKAGES[version]);

/**
 * The command line that starts Pi. `extensions` defaults to this package alone, and `program` to Pi
 * on this Node.
 */
export function piCommand({
  version = PI_VERSIONS[0],
  extensions = [PACKAGE],
  args = [],
  program,
}) {
  if (Number.parseInt(process.versions.node, 10) < 22) {
    throw new Error(
      `Pi needs Node 22, and this is ${process.version}. Use an npm script, which brings its own Node.`,
    );
  }
  const cli = join(piFolder(version), "dist", "bundle", "cli.js");
  return [
    ...(program ?? [process.execPath, cli]),
    ...extensions.flatMap((path) => ["-e", path]),
    ...args,
  ];
}

function launch({ sandbox, args = [], onSpawn, ...options }, modeArgs = []) {
  const [node, ...argv] = piCommand({ ...options, args: [...modeArgs, ...args] });
  const child = spawn(node, argv, { cwd: sandbox.cwd, env: sandbox.env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.on("error", (error) => (output.stderr += error.message));
  child.stdin.on("error", () => {}); // an early exit is reported through `exited`
  const exited = new Promise((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal, ...output })),
  );
  /** Closes stdin and waits for the exit, killing Pi after `timeoutMs`. */
  const finish = (timeoutMs) => {
    child.stdin.end();
    const timer = setTimeout(() => child.kill("SIGKILL"), timeoutMs);
    return exited.finally(() => clearTimeout(timer));
  };
  onSpawn?.({ child, exited });
  return { child, output, exited, finish };
}

/**
 * Runs Pi to its end (print mode, json mode, `install`). Resolves with {code, signal, stdout,
 * stderr}.
 */
export const runPi = (options) => launch(options).finish(options.timeoutMs ?? 90_000);

/**
 * Starts Pi in RPC mode. `onDialog(request)` answers extension dialogs with {value}, {confirmed}
 * or {cancelled: true}; by default they are cancelled.
 */
export async function startPi({
  onDialog = () => ({ cancelled: true }),
  timeoutMs = 60_000,
  ...options
}) {
  const { child, output, exited, finish } = launch(options, ["--mode", "rpc"]);
  const events = [];
  const write = (record) => child.stdin.write(`${JSON.stringify(record)}\n`);
  let [partial, lastId, gone] = ["", 0, false];
  exited.then(() => (gone = true));

  child.stdout.on("data", (text) => {
    const lines = (partial + text).split("\n"); // not readline, which also splits on U+2028
    partial = lines.pop();
    for (const event of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      events.push(event);
      if (event.type !== "extension_ui_request" || !DIALOGS.has(event.method)) continue;
      Promise.resolve(onDialog(event)).then((answer) =>
        write({ type: "extension_ui_response", id: event.id, ...answer }),
      );
    }
  });

  /** The first event from index `from` on that matches a type name or a predicate. */
  async function waitFor(match, { from = 0, timeoutMs: limit = timeoutMs } = {}) {
    const test = typeof match === "string" ? (event) => event.type === match : match;
    for (const deadline = Date.now() + limit; ; await sleep(10)) {
      const found = events.slice(from).find(test);
      if (found) return found;
      if (gone || Date.now() > deadline) {
        const seen = events
          .slice(-8)
          .map((event) => event.type)
          .join(", ");
        throw new Error(
          `Pi ${gone ? "exited" : "timed out"} before ${match}\nlast events: ${seen}\n${output.stderr}`,
        );
      }
    }
  }

  /** Sends one RPC command and resolves with its data. Rejects if Pi reports failure. */
  async function send(type, fields = {}) {
    const id = `request-${++lastId}`;
    write({ id, type, ...fields });
    const response = await waitFor((event) => event.type === "response" && event.id === id);
    if (!response.success) throw new Error(`${type}: ${response.error}`);
    return response.data;
  }

  await send("get_state").catch((error) => {
    child.kill("SIGKILL");
    throw error;
  });
  return {
    child,
    exited,
    events,
    send,
    waitFor,
    /** Sends a prompt that starts a model run, and waits until the run settles. */
    async prompt(message) {
      const from = events.length;
      await send("prompt", { message });
      await waitFor("agent_settled", { from });
    },
    /** Runs an extension's slash command. Pi answers when the handler returns. */
    command: (message) => send("prompt", { message }),
    /**
     * UI calls so far for one method: "notify", "set_editor_text", "setStatus", "setWidget",
     * "select"...
     */
    ui: (method) =>
      events.filter((event) => event.type === "extension_ui_request" && event.method === method),
    /** The text of each notice so far. */
    notices: () =>
      events.filter((event) => event.method === "notify").map((event) => event.message),
    /** The first notice from event `from` on whose text matches `pattern`. */
    waitForNotice: (pattern, options) =>
      waitFor((event) => event.method === "notify" && pattern.test(event.message), options),
    /**
     * Errors thrown by extension handlers. A command that throws still gets a successful response.
     */
    errors: () => events.filter((event) => event.type === "extension_error"),
    stop: () => finish(timeoutMs),
  };
}
