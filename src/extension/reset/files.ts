// The reset's side of a revert: the command, and telling each agent which files were put back.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { counted, tell } from "../output.ts";
import {
  appendChanges,
  type Changes,
  changesIn,
  inheritedTrail,
  ownChanges,
  revertedPaths,
  revertSteps,
} from "../workspace/entries.ts";
import { tellAgent } from "../workspace/telling.ts";
import { parsePaths } from "../workspace/tools.ts";
import { changeFiles } from "../workspace/undo.ts";
import { whyNoSteps } from "../workspace/wording.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { FRESH_START, originOf, unsentStart, whyNewer } from "./entries.ts";
import { OPENING, paragraphs, revertedFilesLine, withRevertedFiles } from "./message.ts";
import { revertsUnasked } from "./options.ts";

/** What a child has left in the files, for its parent to learn after an undo. */
export interface LeftByChild {
  /** Of its reverts and restores. */
  steps: string[];
  reverted: string[];
  changes: Changes[];
}

export async function revertAttempts(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  workspace: Workspace,
  args: string,
): Promise<void> {
  const origin = originOf(ctx.sessionManager.getBranch());
  const refusal = origin
    ? whyNewer(origin)
    : "this session did not start from a reset. Run /reset-context first.";
  if (!origin || refusal) return tell(ctx, `Cannot revert: ${refusal}`, "error");
  const inherited = inheritedTrail(ctx.sessionManager.getEntries());
  if (inherited.steps.length === 0)
    return tell(ctx, `Nothing was reverted. ${whyNoSteps(inherited)}`);
  const isUnasked = revertsUnasked(pi, ctx);
  const { result, changed, lines, hasLeft, hasFailed } = await changeFiles(pi, ctx, workspace, {
    kind: "revert",
    trail: { ...workspace.trail(ctx), gaps: inherited.gaps },
    scope: { steps: inherited.steps, paths: parsePaths(args, ctx.cwd), unsure: isUnasked },
    isUnasked,
    resetId: origin.reset_id,
  });
  if (result === "declined") return tell(ctx, "Nothing was reverted.");
  if (result === "nothing") return tell(ctx, ["There is nothing to revert.", ...lines].join("\n"));
  if (result === "unasked") {
    const how = "Without a UI, a revert needs --reset-auto-revert. It would put back:";
    return tell(ctx, [`Nothing was reverted. ${how}`, ...lines].join("\n"), "error");
  }
  const report = [`Put back ${counted(changed.length, "file")}.`, ...lines];
  if (hasFailed) report.push("/reset-revert tries the rest again.");
  if (changed.length > 0) report.push("/debrief redo or /reset-undo can bring the changes back.");
  tell(ctx, report.join("\n"), hasLeft ? "warning" : "info");
  if (changed.length === 0) return;
  if (unsentStart(ctx.sessionManager.getBranch())) rewriteUnsent(pi, ctx);
  else tellAgent(pi, revertedFilesLine(revertedPaths(ctx.sessionManager.getEntries())));
}

/** Offers to take this session's reverts back. Resolves with what to tell the user of it. */
export async function offerRestore(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  workspace: Workspace,
): Promise<string[]> {
  const trail = workspace.trail(ctx);
  const steps = revertSteps(ctx.sessionManager.getEntries());
  if (steps.length === 0) return [];
  const isUnasked = revertsUnasked(pi, ctx);
  const wanted = { kind: "restore" as const, trail, scope: { steps }, isUnasked };
  const { result, changed, lines } = await changeFiles(pi, ctx, workspace, wanted);
  if (result === "nothing") return lines;
  if (result !== "made") return ["The reverted files stay reverted."];
  return [`Brought the changes back in ${counted(changed.length, "file")}.`, ...lines];
}

/** Makes the unsent message say which files are reverted now, in the session and in the editor. */
export function rewriteUnsent(pi: ExtensionAPI, ctx: ExtensionContext): void {
  const start = unsentStart(ctx.sessionManager.getBranch());
  if (!start) return;
  const paths = revertedPaths(ctx.sessionManager.getEntries(), ["revert", "undo"]);
  const message = withRevertedFiles(start.message, paths);
  if (message === start.message) return;
  pi.appendEntry(FRESH_START, { ...start, message });
  if (!ctx.hasUI) return;
  const typed = ctx.ui.getEditorText();
  const isInEditor = typed.includes(OPENING);
  ctx.ui.setEditorText(
    isInEditor ? withRevertedFiles(typed, paths) : paragraphs(message, typed || start.draft),
  );
}

export function leftByChild(ctx: ExtensionContext): LeftByChild {
  const entries = ctx.sessionManager.getEntries();
  return {
    steps: revertSteps(entries),
    reverted: revertedPaths(entries),
    changes: ownChanges(entries),
  };
}

/** In the parent, after an undo. */
export function noteLeftByChild(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  { steps, reverted, changes }: LeftByChild,
): void {
  // The user may have come back from this child before, and left the files reverted that time.
  const known = changesIn(ctx.sessionManager.getEntries());
  const kept = known.filter((it) => it.by === "kept-revert" && it.steps[0] === steps[0]);
  const keptPaths = kept.flatMap(({ paths = [] }) => paths);
  if (kept.length > 0) appendChanges(pi, { by: "restore", steps: [], paths: keptPaths });
  if (kept.length > 0 || reverted.length > 0) {
    appendChanges(pi, { by: "kept-revert", steps, paths: reverted });
  }
  const keyOf = (it: Changes) => JSON.stringify([it.steps, it.calls, it.finishes]);
  const noted = new Set(known.filter(({ by }) => by !== "agent").map(keyOf));
  for (const made of changes) {
    const by = made.by === "agent" ? "child" : made.by;
    if (!noted.has(keyOf(made))) appendChanges(pi, { ...made, by });
  }
  if (reverted.length > 0) tellAgent(pi, revertedFilesLine(reverted));
}
