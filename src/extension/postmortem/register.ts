// Registers the postmortem with Pi: its flags, checkpoints, `/postmortem` and `/debrief`.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { loadAddon } from "../../node/load.cjs";
import { guarded, registerCard, tell } from "../output.ts";
import type { Reset } from "../reset/register.ts";
import { registerCheckpoints } from "./checkpoint.ts";
import { readSession } from "./relay.ts";
import { registerReview } from "./review.ts";
import { registerSettings } from "./settings.ts";

export function registerPostmortem(pi: ExtensionAPI, reset: Reset): void {
  registerSettings(pi);
  const isReviewing = registerReview(pi, reset);
  registerCheckpoints(pi, reset, isReviewing);
  registerDebrief(pi);
}

function registerDebrief(pi: ExtensionAPI): void {
  const show = registerCard<{ title: string; lines: string[] }>(pi, "debrief-card", ({ title, lines }) => ({
    title,
    // An empty label indents a row, with the lines that it wraps to.
    rows: lines.map((line) => (line.startsWith("  ") ? { label: "", text: line.slice(2) } : { text: line })),
  }));
  const shutdown = new AbortController();
  pi.on("session_shutdown", () => shutdown.abort());

  pi.registerCommand("debrief", {
    description: "Show this session's totals and findings, with no model request",
    handler: guarded(
      "/debrief",
      async (args, ctx) => {
        if (args.trim()) return tell(ctx, "Usage: /debrief (it takes no arguments)", "error");
        show(ctx, await readSession(ctx, shutdown.signal, loadAddon().debrief));
      },
      "error",
    ),
  });
}
