// A running Pi seen through the postmortem: its requests by kind, its records and its files.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { call, isSummaryRequest, startMockModel, textOf } from "../support/mock-model.mjs";
import { startPi } from "../support/pi.mjs";
import { createSandbox, PACKAGE, readSession } from "../support/sandbox.mjs";
import { scenario } from "../support/scenario.mjs";

export const PROBE = fileURLToPath(new URL("probe.ts", import.meta.url));
export const REFLECTION = "## Goal\n\nReflection on the lighthouse lamp.";
export const REPORT = "## Outcome\n\nReview of the lighthouse task.";
export const FAILURE = "Cannot find module 'lamp-driver'";

/** Pi keeps as little as it can, and does not retry, so that each fault shows at once. */
const SETTINGS = { compaction: { keepRecentTokens: 1 }, retry: { enabled: false } };

/** A reply that never comes. */
export const never = () => new Promise(() => {});

/** A reply that runs JavaScript through Pi's shell tool. */
export const runNode = (code) => call("bash", { command: `node -e "${code}"` });

function kindOf(request) {
  if (isSummaryRequest(request)) return "summary";
  if (request.tools.length === 0) return "checkpoint";
  const asked = textOf(request.body.messages.findLast((message) => message.role === "user"));
  return asked.includes("Change Next Time") ? "review" : "agent";
}

/**
 * A script for the mock model. Each kind of request takes the next reply of its own queue, else a
 * default.
 */
export function scriptByKind() {
  const defaults = { agent: "Done.", summary: "Summary.", checkpoint: REFLECTION, review: REPORT };
  const queues = { agent: [], summary: [], checkpoint: [], review: [] };
  const script = (request) => {
    request.kind = kindOf(request);
    const reply = queues[request.kind].shift() ?? { text: defaults[request.kind] };
    return typeof reply === "function" ? reply(request) : reply;
  };
  return { script, queues };
}

/** Splits one of our files into its front matter and its body. */
export function readArtifact(path) {
  const [, head, body] = /^---\n(.*?)\n---\n\n(.*)$/s.exec(readFileSync(path, "utf8"));
  const fields = head.split("\n").map((line) => /^(\w+): (.*)$/.exec(line));
  return {
    fields: Object.fromEntries(fields.map(([, key, value]) => [key, JSON.parse(value)])),
    body,
  };
}

/** Sees only what happens from now on. */
export function rigOf({ pi, model, sandbox, queues }) {
  const [firstRequest, from] = [model.requests.length, pi.events.length];
  const folder = join(sandbox.cwd, ".agent-postmortem");
  const ui = (method) => pi.events.slice(from).filter((event) => event.method === method);
  const rig = {
    pi,
    sandbox,
    folder,
    /** Queues replies, or functions from a request to one, for one kind of request. */
    reply: (kind, ...replies) => queues[kind].push(...replies),
    requests: (kind) =>
      model.requests.slice(firstRequest).filter((request) => !kind || request.kind === kind),
    async waitForRequest(kind, index = 0) {
      await expect.poll(() => rig.requests(kind).length, { interval: 10 }).toBeGreaterThan(index);
      return rig.requests(kind)[index];
    },
    notices: () => ui("notify").map((event) => event.message),
    statuses: () => ui("setStatus").map((event) => event.statusText),
    entries: async () => (await pi.send("get_entries")).entries,
    records: async (type) =>
      (await rig.entries()).filter((e) => e.customType === type).map((e) => e.data),
    checkpoints: () => rig.records("agent-postmortem-checkpoint"),
    reviews: () => rig.records("agent-postmortem"),
    /** The current session's file, as a function that reads it. */
    async sessionFile() {
      const { sessionFile } = await pi.send("get_state");
      return () => readSession(sessionFile);
    },
    files: (name) => (existsSync(join(folder, name)) ? readdirSync(join(folder, name)) : []),
    pathOf: (record) => join(record.workspace, record.artifact_path),
    /** One turn in which a real command fails for want of `module`. */
    async fail(module = "lamp-driver") {
      rig.reply("agent", runNode(`require('${module}')`));
      await pi.prompt("Mend the lighthouse lamp.");
    },
    /** Compacts, which must succeed, and gives the checkpoint's record. */
    async compact() {
      await pi.send("compact");
      return (await rig.checkpoints()).at(-1);
    },
    /** Runs `/postmortem`, and gives its record. */
    async review() {
      await pi.command("/postmortem");
      return (await rig.reviews()).at(-1);
    },
  };
  return rig;
}

/**
 * One Pi process for a group of tests, since a start costs seconds. Returns the function that
 * begins a test: a new session, in which Pi reads `settings` anew.
 */
export function sharedPi(version, { args = [], ...sandboxOptions } = {}) {
  const { script, queues } = scriptByKind();
  let model, sandbox, pi;
  beforeAll(async () => {
    model = await startMockModel(script);
    sandbox = createSandbox({ baseUrl: model.baseUrl, ...sandboxOptions });
    pi = await startPi({ version, sandbox, args, extensions: [PACKAGE, PROBE] });
  });
  afterEach(() => expect(pi.errors()).toEqual([]));
  afterAll(async () => {
    pi?.child.kill("SIGKILL");
    await Promise.all([pi?.exited, model.close()]);
    sandbox.remove();
  });

  return async (settings = {}) => {
    const all = { defaultProvider: "mock", defaultModel: "m1", ...SETTINGS, ...settings };
    writeFileSync(join(sandbox.agentDir, "settings.json"), JSON.stringify(all));
    for (const queue of Object.values(queues)) queue.length = 0;
    await pi.send("abort");
    const rig = rigOf({ pi, model, sandbox, queues });
    await pi.send("new_session");
    rmSync(rig.folder, { recursive: true, force: true });
    return rig;
  };
}

/** A scenario for a test that needs Pi processes of its own. `start` gives a rig on a new one. */
export async function ownPi({ settings, ...options }) {
  const { script, queues } = scriptByKind();
  const world = await scenario({ script, settings: { ...SETTINGS, ...settings }, ...options });
  return {
    ...world,
    queues,
    start: async (args = [], extensions = [PACKAGE, PROBE]) =>
      rigOf({ ...world, queues, pi: await world.rpc(args, { extensions }) }),
  };
}
