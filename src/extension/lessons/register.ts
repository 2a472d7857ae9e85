// Registers `/lessons`.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCommand } from "../commands.ts";
import { guarded, tell } from "../output.ts";
import { shutdownSignal } from "../session-input.ts";

export function registerLessons(pi: ExtensionAPI): void {
  const shutdown = shutdownSignal(pi);

  registerCommand(pi, "lessons", {
    description: "Pick a lesson from this project's history, and add it to the instructions",
    handler: guarded(
      "/lessons",
      async (args, ctx) => {
        if (args.trim()) return tell(ctx, "Usage: /lessons (it takes no arguments)", "error");
        // Read on first use: each file that Pi loads adds about a millisecond to its start.
        const { offerLessons } = await import("./offer.ts");
        await offerLessons(ctx, shutdown);
      },
      "error",
    ),
  });
}
