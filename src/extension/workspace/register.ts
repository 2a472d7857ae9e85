// Registers snapshots and `/debrief diff`. The reset's commands revert what is recorded here.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { takesSnapshots } from "../reset/options.ts";
import { addSubcommand } from "../subcommands.ts";
import { showDiff } from "./diff.ts";
import { type Trail, wholeTrail } from "./entries.ts";
import { registerTracker, type Tracker } from "./tracker.ts";

export interface Workspace extends Tracker {
  /** Of this session and the attempts before it. */
  trail(ctx: ExtensionContext): Trail;
}

export function registerWorkspace(pi: ExtensionAPI): Workspace {
  const tracker = registerTracker(pi);

  function trail(ctx: ExtensionContext): Trail {
    const whole = wholeTrail(ctx.sessionManager.getEntries());
    const off = takesSnapshots(pi, ctx) ? tracker.whyOff() : "--reset-no-snapshots is set";
    if (!off) return whole;
    if (whole.steps.length === 0) return { steps: [], gaps: [], off };
    return { ...whole, gaps: [...new Set([...whole.gaps, off])] };
  }

  addSubcommand(pi, {
    name: "diff",
    description: "Show what the agent changed in this task, through the shell too",
    run: (ctx, signal) => showDiff(ctx, trail(ctx), signal),
  });
  return { ...tracker, trail };
}
