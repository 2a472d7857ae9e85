// The reset's side of a revert: the command, and telling each agent which files were put back.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { tell } from "../output.ts";
import {
  appendChanges,
  type Changes,
  changesIn,
  ownChanges,
  revertedPaths,
  revertSteps,
} from "../workspace/entries.ts";
import type { Workspace } from "../workspace/register.ts";
import { revert } from "../workspace/revert.ts";
import { FRESH_START, originOf, unsentStart, whyNewer } from "./entries.ts";
import { OPENING, paragraphs, revertedFilesLine, withRevertedFiles } from "./message.ts";

/** What a child has left in the files, for its parent to learn after an undo. */
export interface LeftByChild {
  /** Of its reverts and restores. */
  steps: string[];
  reverted: string[];
  changes: Changes[];
}

const REVERTED_MESSAGE = "debrief-reverted";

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
  const wanted = { resetId: origin.reset_id, paths: parsePaths(args) };
  if (!(await revert(pi, ctx, workspace, wanted))) return;
  if (unsentStart(ctx.sessionManager.getBranch())) rewriteUnsent(pi, ctx);
  else tellAgent(pi, revertedPaths(ctx.sessionManager.getEntries()));
}

/** Makes the unsent message say which files are reverted now, in the session and in the editor. */
export function rewriteUnsent(pi: ExtensionAPI, ctx: ExtensionContext): void {
  const start = unsentStart(ctx.sessionManager.getBranch());
  if (!start) return;
  const paths = revertedPaths(ctx.sessionManager.getEntries());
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
  const keyOf = (it: Changes) => JSON.stringify([it.steps, it.calls]);
  const noted = new Set(known.filter(({ by }) => by === "child").map(keyOf));
  for (const made of changes) {
    if (!noted.has(keyOf(made))) appendChanges(pi, { ...made, by: "child" });
  }
  if (reverted.length > 0) tellAgent(pi, reverted);
}

/** It reads this with the next prompt. */
function tellAgent(pi: ExtensionAPI, paths: string[]): void {
  const content = revertedFilesLine(paths);
  pi.sendMessage({ customType: REVERTED_MESSAGE, content, display: true }, { triggerTurn: false });
}

/** Quotes hold a path with spaces together. Pi's completion puts `@` before a path. */
function parsePaths(args: string): string[] {
  const words = args.matchAll(/@?(?:"([^"]+)"|'([^']+)'|(\S+))/g);
  return [...words].map(([word, ...forms]) => forms.find(Boolean) ?? word);
}
