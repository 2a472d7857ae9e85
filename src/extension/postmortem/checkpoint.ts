// Ties a checkpoint to each of Pi's compactions. No hook here returns a result, so none can change
// a compaction.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Binding } from "../../node/addon.cjs";
import { guarded } from "../output.ts";
import type { Reset } from "../reset/register.ts";
import { type CheckpointRun, startCheckpoint } from "./checkpoint-run.ts";
import { checkSettings, settingsIfAvailable } from "./settings.ts";

export function registerCheckpoints(
  pi: ExtensionAPI,
  reset: Reset,
  isReviewing: () => boolean,
): void {
  let open: CheckpointRun | undefined;

  async function close(binding: Binding): Promise<void> {
    const run = open;
    await run?.close(binding);
    if (open === run) open = undefined;
  }

  function abandon(): Promise<void> {
    open?.abort();
    return close({ status: "ABANDONED" });
  }

  pi.on(
    "session_before_compact",
    guarded("The postmortem checkpoint", async (event, ctx) => {
      if (reset.isPending()) return;
      // The reflection of a failed `/compact` may still be running. It is paid for, so an attempt
      // at the same segment waits, and then adopts it from its record.
      const since = Date.now();
      if (
        event.reason === "overflow" ||
        open?.firstKeptEntryId !== event.preparation.firstKeptEntryId
      )
        open?.abort();
      event.signal.addEventListener("abort", abandon);
      await close({ status: "ABANDONED" });
      event.signal.removeEventListener("abort", abandon);

      const waitedMs = Date.now() - since;
      const settings = settingsIfAvailable(pi, ctx);
      if (settings)
        open = startCheckpoint(pi, ctx, event, { settings, duringReview: isReviewing(), waitedMs });
    }),
  );

  pi.on("session_compact", (_event, ctx) => {
    if (!open) return checkSettings(pi, ctx);
    // Not the event's entry: Pi finds that by its text, and gives the older of two equal summaries.
    const entry = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "compaction");
    if (!entry) return abandon();
    const { id: compactionId, firstKeptEntryId, tokensBefore } = entry;
    return close({ status: "BOUND", compactionId, firstKeptEntryId, tokensBefore });
  });

  pi.on("session_compact_failed", ({ reason, aborted, errorMessage }) => {
    if (aborted) open?.abort();
    const closing = close({
      status: "COMPACTION_FAILED",
      error: errorMessage ?? "Compaction cancelled",
    });
    // After a failed `/compact` Pi is already idle, and resets its state when this returns,
    // breaking the user's retry.
    return reason === "manual" && !aborted ? undefined : closing;
  });

  // The record belongs on the branch, and in the session, that is being left.
  pi.on("session_before_tree", abandon);
  pi.on("session_shutdown", abandon);
}
