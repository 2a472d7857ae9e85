// `/lessons`: lists what the project's reports learned, and lets the user adopt one.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { cancellable, loadAddon } from "../addon.ts";
import { guarded, tell } from "../output.ts";
import { adopt } from "./adopt.ts";
import { pick } from "./picker.ts";
import { listing, NOTHING_WRITTEN, skippedFiles } from "./wording.ts";

export function registerLessons(pi: ExtensionAPI): void {
  const shutdown = new AbortController();
  pi.on("session_shutdown", () => shutdown.abort());

  pi.registerCommand("lessons", {
    description: "Pick a lesson from this project's postmortems, and add it to the instructions",
    handler: guarded(
      "/lessons",
      async (args, ctx) => {
        if (args.trim()) return tell(ctx, "Usage: /lessons (it takes no arguments)", "error");
        await run(ctx, shutdown.signal);
      },
      "error",
    ),
  });
}

async function run(ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
  const found = await cancellable(signal, (cancellation) => loadAddon().listLessons(ctx.cwd, cancellation));
  if (found.skipped.length > 0) tell(ctx, skippedFiles(found), "warning");
  if (found.advice) return tell(ctx, found.advice);
  if (!ctx.hasUI) return tell(ctx, listing(found));

  const lesson = await pick(ctx, found, signal);
  if (lesson) await adopt(ctx, lesson, signal);
  else tell(ctx, NOTHING_WRITTEN);
}
