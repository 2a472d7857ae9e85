// Loads pi-debrief between hooks of its own, to time its share of Pi's main thread. Each figure is
// a notice in JSON.
import { performance } from "node:perf_hooks";
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import debrief from "../../index.ts";

export default function (pi: ExtensionAPI): void {
  let start = performance.eventLoopUtilization();
  let onRequest = () => {};
  const begin = () => {
    start = performance.eventLoopUtilization();
  };
  const report = (ctx: ExtensionContext) =>
    ctx.ui.notify(JSON.stringify(performance.eventLoopUtilization(start)));

  pi.on("message_end", begin);
  pi.on("session_before_compact", begin);
  debrief(pi);
  pi.on("message_end", ({ message }, ctx) => void (message.role === "toolResult" && report(ctx)));
  // Holds Pi's summary back, so that all that runs meanwhile is ours, and then leaves the session
  // as it was.
  pi.on("session_before_compact", async (_event, ctx) => {
    await new Promise<void>((resolve) => (onRequest = resolve));
    report(ctx);
    return { cancel: true };
  });

  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  pi.registerProvider("meter", {
    api: "meter",
    baseUrl: "http://127.0.0.1",
    apiKey: "unused",
    models: [
      {
        id: "m",
        name: "m",
        reasoning: false,
        input: ["text"],
        cost,
        contextWindow: 200_000,
        maxTokens: 8192,
      },
    ],
    streamSimple() {
      onRequest();
      return createAssistantMessageEventStream();
    },
  });
}
