// `/debrief diff`: what the agent changed in this task. No model sees it, and it is not stored.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FileListing, TaskSteps } from "../../node/addon.cjs";
import { cancellable, loadAddon } from "../addon.ts";
import { counted, tell } from "../output.ts";
import type { Trail } from "./entries.ts";
import { type PagerLine, showInPager } from "./pager.ts";
import { answerOf, taskOf } from "./store.ts";
import { fileLine, indented, leftLine, under, whyNoSteps } from "./wording.ts";

export function listChanges(
  task: TaskSteps,
  paths: string[],
  signal: AbortSignal,
): Promise<FileListing> {
  return answerOf(cancellable(signal, (stop) => loadAddon().showSteps(task, { paths }, stop)));
}

export async function showDiff(
  ctx: ExtensionContext,
  trail: Trail,
  paths: string[],
  signal: AbortSignal,
): Promise<void> {
  if (trail.steps.length === 0) return tell(ctx, whyNoSteps(trail));
  const listing = await listChanges(taskOf(ctx, trail), paths, signal);
  const { files, optional, left, diff = "" } = listing;
  const notes = [
    ...under("Perhaps the agent's:", optional.map(fileLine)),
    ...under("Changed too, with no diff:", left.map(leftLine)),
    ...listing.notes,
  ];
  if (files.length + optional.length === 0) {
    return tell(ctx, ["None of the agent's recorded changes is left.", ...notes].join("\n"));
  }
  const perhaps = optional.length > 0 ? `, and perhaps ${optional.length} more` : "";
  const title = `The agent changed ${counted(files.length, "file")}${perhaps}`;
  const summary = [...indented(files.map(fileLine)), ...notes, ""];
  if (ctx.mode !== "tui") return tell(ctx, [title, ...summary, diff].join("\n").trimEnd());
  const lines = [...summary.map((text): PagerLine => ({ text })), ...coloured(diff)];
  await showInPager(ctx, title, lines, signal);
}

function coloured(diff: string): PagerLine[] {
  const lines: PagerLine[] = [];
  let isInHunk = false;
  for (const text of diff.trimEnd().split("\n")) {
    if (text.startsWith("diff --git ")) {
      isInHunk = false;
      lines.push({ text, colour: "accent", isHeading: true });
    } else if (text.startsWith("@@")) {
      isInHunk = true;
      lines.push({ text, colour: "muted" });
    } else if (!isInHunk) {
      // The heading has said what these say.
      if (!/^(index|---|\+\+\+) /.test(text)) lines.push({ text, colour: "muted" });
    } else if (text.startsWith("+")) {
      lines.push({ text, colour: "toolDiffAdded" });
    } else {
      lines.push({ text, colour: text.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext" });
    }
  }
  return lines;
}
