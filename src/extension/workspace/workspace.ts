// What the rest of the extension may know of the snapshots.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hasAddon, loadAddon } from "../addon.ts";
import { guarded } from "../output.ts";
import { takesSnapshots } from "../reset/options.ts";
import { appendChanges, changesIn, type Trail, wholeTrail } from "./entries.ts";
import { foldersOf } from "./store.ts";
import { registerTelling, tellAgent, undoneLine } from "./telling.ts";
import { registerTracker, type Tracker } from "./tracker.ts";

export interface Workspace extends Tracker {
  /** Of this session and the attempts before it. */
  trail(ctx: ExtensionContext): Trail;
}

export function trackWorkspace(pi: ExtensionAPI): Workspace {
  const tracker = registerTracker(pi);
  registerTelling(pi);
  pi.on(
    "before_agent_start",
    guarded("Looking for an undo from a shell", (_event, ctx) => void catchUp(pi, ctx)),
  );

  function trail(ctx: ExtensionContext): Trail {
    catchUp(pi, ctx);
    const whole = wholeTrail(ctx.sessionManager.getEntries());
    const off = takesSnapshots(pi, ctx) ? tracker.whyOff() : "--reset-no-snapshots is set";
    if (!off) return whole;
    if (whole.steps.length === 0) return { steps: [], gaps: [], off };
    return { ...whole, gaps: [...new Set([...whole.gaps, off])] };
  }

  return { ...tracker, trail };
}

/** Notes in the session what other processes have recorded for it, such as `pi-debrief undo`. */
function catchUp(pi: ExtensionAPI, ctx: ExtensionContext): void {
  if (!hasAddon()) return;
  const notes = loadAddon().journalOf(foldersOf(ctx).stores, ctx.sessionManager.getSessionId());
  if (notes.length === 0) return;
  const known = changesIn(ctx.sessionManager.getEntries());
  const begun = new Set(known.flatMap(({ steps }) => steps));
  const finished = new Set(known.map(({ finishes }) => finishes));
  for (const { by, step, done } of notes) {
    if (!step) continue;
    if (!done && !begun.has(step)) appendChanges(pi, { by, steps: [step] });
    if (!done || finished.has(step) || by === "agent") continue;
    appendChanges(pi, { by, steps: [], finishes: step, ...done });
    if (done.paths.length > 0) tellAgent(pi, undoneLine(by, done.paths));
  }
}
