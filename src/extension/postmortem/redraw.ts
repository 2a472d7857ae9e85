// Keeps a notice in view in the terminal UI.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Right after its hooks for a compaction or a session's start, the terminal UI draws the history over all notices. */
export function afterRedraw(ctx: ExtensionContext, notify: () => void): void {
  if (ctx.mode === "tui") setTimeout(notify, 100);
  else notify();
}
