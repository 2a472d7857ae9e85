// One measurement in a fresh process: `sample.mjs CASE PATH [LAST_ID]`. Importing is not timed;
// loading our addon is.
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadAddon } from "../../src/node/load.cjs";

const [name = "", path = "", lastId = ""] = process.argv.slice(2);
const pi = () => import("@earendil-works/pi-coding-agent");
const library = () => import("pi-debrief");
const model = {
  provider: "bench",
  id: "model",
  contextWindow: 200_000,
  maxTokens: 32_000,
  reasoning: false,
};
const start = () => ({
  sessionId: "bench",
  workspace: dirname(path),
  settings: loadAddon().readSettings({}).settings,
});

/** @type {Record<string, () => Promise<() => unknown>>} */
const CASES = {
  // Every message of the branch, as a retrospective needs it.
  async "pi-branch"() {
    const { SessionManager, convertToLlm, serializeConversation } = await pi();
    return () => {
      const branch = SessionManager.open(path).getBranch();
      return serializeConversation(
        convertToLlm(branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []))),
      );
    };
  },
  // Only what the last compaction kept and what followed, as a checkpoint needs it.
  async "pi-context"() {
    const { SessionManager, convertToLlm, serializeConversation } = await pi();
    return () =>
      serializeConversation(convertToLlm(SessionManager.open(path).buildSessionContext().messages));
  },
  "pi-list": () => pi().then((pi) => () => pi.SessionManager.list("/project", path)),
  transcript: () => library().then((ours) => () => ours.transcript(path)),
  analyze: () => library().then((ours) => () => ours.analyze(path)),
  scan: () => library().then((ours) => () => ours.scan(path)),
  checkpoint: async () => () => {
    const compaction = {
      firstKeptEntryId: lastId,
      reason: "manual",
      willRetry: false,
      tokensBefore: 0,
    };
    const state = { model, thinkingLevel: "off", duringReview: false };
    return new (loadAddon().Checkpoint)({ ...start(), ...compaction, ...state }).plan({
      file: path,
    });
  },
  review: async () => () =>
    new (loadAddon().Review)(start()).plan(
      { file: path },
      { model, contextTokens: 50_000, systemPrompt: "" },
    ),
};

const work = await CASES[name]?.();
if (!work) throw new Error(`There is no case "${name}".`);

// The longest stall is the longest gap between the ticks of a 1 ms timer, less that millisecond.
let [lastTick, stallMs] = [performance.now(), 0];
const timer = setInterval(() => {
  stallMs = Math.max(stallMs, performance.now() - lastTick - 1);
  lastTick = performance.now();
}, 1);
await sleep(50);
stallMs = 0;

const [memory, began] = [process.memoryUsage.rss(), performance.now()];
if (!(await work())) throw new Error(`${name} gave nothing.`);
const wallMs = performance.now() - began;
await sleep(3);
clearInterval(timer);
console.log(
  JSON.stringify({
    wallMs,
    memoryMb: (process.resourceUsage().maxRSS * 1024 - memory) / 1e6,
    stallMs,
  }),
);
