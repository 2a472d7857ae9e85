// A second extension for the tests. It does what RPC has no command for, and what other extensions do to us.
import { readdirSync } from "node:fs";
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";

const MODEL = { reasoning: false, input: ["text"], contextWindow: 50_000, maxTokens: 4000 };
const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export default function (pi) {
  const command = (name, handler) => pi.registerCommand(name, { handler });

  command("probe-reload", (_args, ctx) => ctx.reload());

  // As the terminal UI does it: the turn is stopped first.
  command("probe-tree", async (id, ctx) => {
    ctx.abort();
    await ctx.waitForIdle();
    await ctx.navigateTree(id, { summarize: false });
  });

  command("probe-append", (json) => {
    const { type, data } = JSON.parse(json);
    pi.appendEntry(type, data);
  });

  command("probe-as-user", (uid) => process.seteuid(Number(uid)));

  command("probe-die-at", (event) => pi.on(event, () => process.kill(process.pid, "SIGKILL")));

  command("probe-cancel-compactions", () => pi.on("session_before_compact", () => ({ cancel: true })));

  command("probe-break-start", () =>
    pi.on("before_agent_start", (event) => {
      event.systemPromptOptions.selectedTools = undefined;
    }),
  );

  command("probe-resources", async (_args, ctx) => {
    // Native objects are freed by finalizers, which run a turn of the loop after the collection.
    for (let round = 0; round < 3; round++) {
      globalThis.gc();
      await new Promise(setImmediate);
    }
    const resources = {
      ...process.memoryUsage(),
      timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
      listeners: process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0),
      files: readdirSync("/dev/fd").length,
    };
    ctx.ui.notify(JSON.stringify(resources));
  });

  // A provider with a stream function of its own, and a cost that it fails to compute. Its model "deaf" never answers
  // and ignores the abort signal.
  pi.registerProvider("probe", {
    api: "probe-api",
    baseUrl: "http://127.0.0.1",
    apiKey: "unused",
    models: ["own", "deaf"].map((id) => ({ id, name: id, cost: NO_COST, ...MODEL })),
    streamSimple({ api, provider, id }, _context, { cacheRetention, maxRetries }) {
      const stream = createAssistantMessageEventStream();
      if (id === "deaf") return stream;
      const message = {
        role: "assistant",
        content: [{ type: "text", text: `Own stream: ${JSON.stringify({ cacheRetention, maxRetries })}` }],
        api,
        provider,
        model: id,
        usage: { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: Number.NaN } },
        stopReason: "stop",
        timestamp: Date.now(),
      };
      stream.push({ type: "done", reason: "stop", message });
      return stream;
    },
  });
}
