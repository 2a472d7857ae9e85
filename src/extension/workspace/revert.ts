// Puts the files back as they were before the abandoned attempts, and undoes that.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FileListing, MadeRevert } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { counted, tell, terminalSafe } from "../output.ts";
import { revertsUnasked } from "../reset/options.ts";
import { appendChanges, inheritedTrail, revertSteps } from "./entries.ts";
import { answerOf, foldersOf } from "./store.ts";
import type { Tracker } from "./tracker.ts";
import { caveats, fileLine, indented, leftLines, shownPath, whyNoSteps } from "./wording.ts";

const LEFT_ALONE = "Left as they are:";

/** Lists the revert, asks, and makes it. Resolves with whether any file was put back. */
export async function revert(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  tracker: Tracker,
  { resetId, paths }: { resetId: string; paths: string[] },
): Promise<boolean> {
  const entries = ctx.sessionManager.getEntries();
  const trail = inheritedTrail(entries);
  if (trail.steps.length === 0) {
    tell(ctx, `Nothing was reverted. ${whyNoSteps(trail)}`);
    return false;
  }
  const listing = await prepare(ctx, [...trail.steps, ...revertSteps(entries)], paths, false);
  const notes = caveats(trail, listing);
  const count = listing.files.length + listing.more;
  const listed = indented(listing.files.map(fileLine), listing.more);
  listed.push(...leftLines(LEFT_ALONE, listing.left), ...notes);
  if (count === 0 && !listing.finishesEarlier) {
    tell(ctx, ["There is nothing to revert.", ...listed].join("\n"));
    return false;
  }
  const question = `Take the agent's changes out of ${counted(count, "file")}?`;
  if (count > 0 && !(await consents(pi, ctx, question, listed))) {
    const how = ["Without a UI, a revert needs --reset-auto-revert. It would put back:", ...listed];
    if (ctx.hasUI) tell(ctx, "Nothing was reverted.");
    else tell(ctx, `Nothing was reverted. ${how.join("\n")}`, "error");
    return false;
  }

  const made = await make(pi, ctx, tracker, listing, resetId);
  const left = [...listing.left, ...made.left];
  const lines = [`Put back ${counted(made.changed.length, "file")}.`];
  // With a UI, the question has just listed them.
  if (!ctx.hasUI) lines.push(...indented(made.changed.map(shownPath)));
  lines.push(...leftLines(LEFT_ALONE, left), ...notes);
  if (made.left.length > 0) lines.push("/reset-revert tries the rest again.");
  if (made.changed.length > 0) {
    lines.push(`The changes are kept in ${made.patch}, and /reset-undo can bring them back.`);
  }
  tell(ctx, lines.join("\n"), left.length > 0 ? "warning" : "info");
  return made.changed.length > 0;
}

/** Offers to undo this session's reverts. Resolves with what to tell the user of it. */
export async function offerRestore(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  tracker: Tracker,
): Promise<string[]> {
  const steps = revertSteps(ctx.sessionManager.getEntries());
  if (steps.length === 0) return [];
  const listing = await prepare(ctx, steps, [], true);
  const left = leftLines(LEFT_ALONE, listing.left);
  const count = listing.files.length + listing.more;
  const notes = [...left, ...caveats({ steps, gaps: [] }, listing)];
  if (count === 0 && !listing.finishesEarlier) return notes;

  const question = `Also bring the reverted changes back, in ${counted(count, "file")}?`;
  const names = listing.files.map(({ path }) => shownPath(path));
  const listed = [...indented(names, listing.more), ...notes];
  if (count > 0 && !(await consents(pi, ctx, question, listed))) {
    return ["The reverted files stay reverted."];
  }
  const made = await make(pi, ctx, tracker, listing, undefined);
  return [
    `Brought the changes back in ${counted(made.changed.length, "file")}.`,
    ...leftLines(LEFT_ALONE, [...listing.left, ...made.left]),
  ];
}

function prepare(
  ctx: ExtensionContext,
  steps: string[],
  paths: string[],
  bringsBack: boolean,
): Promise<FileListing> {
  return answerOf(loadAddon().prepareRevert({ folders: foldersOf(ctx), steps, paths, bringsBack }));
}

async function consents(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  question: string,
  lines: string[],
): Promise<boolean> {
  if (!ctx.hasUI) return revertsUnasked(pi, ctx);
  if (!(await ctx.ui.confirm(question, terminalSafe(lines.join("\n"))))) return false;
  if (!ctx.isIdle()) throw new Error("the agent has started to work. No file was changed.");
  return true;
}

/** Without a reset's id, it is a restore. */
function make(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  tracker: Tracker,
  { step = "" }: FileListing,
  resetId: string | undefined,
): Promise<MadeRevert> {
  const by = resetId ? "revert" : "restore";
  return tracker.inTurn(async () => {
    const earlier = revertSteps(ctx.sessionManager.getEntries());
    // Before any file is written, so that a revert that is killed can still be undone.
    appendChanges(pi, { by, steps: [step] });
    const order = { folders: foldersOf(ctx), step, earlier, resetId };
    const made = await answerOf(loadAddon().makeRevert(order));
    appendChanges(pi, { by, steps: [], paths: made.changed });
    return made;
  });
}
