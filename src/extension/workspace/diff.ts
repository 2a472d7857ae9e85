// `/debrief diff`: what the agent changed in this task. No model sees it, and it is not stored.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FileListing } from "../../node/addon.cjs";
import { cancellable, loadAddon } from "../addon.ts";
import { counted, tell } from "../output.ts";
import type { Trail } from "./entries.ts";
import { type PagerLine, showInPager } from "./pager.ts";
import { answerOf, foldersOf } from "./store.ts";
import { caveats, fileLine, indented, leftLines, whyNoSteps } from "./wording.ts";

export function listChanges(
  ctx: ExtensionContext,
  { steps }: Trail,
  signal: AbortSignal,
): Promise<FileListing> {
  const request = { folders: foldersOf(ctx), steps, paths: [], bringsBack: false };
  return answerOf(cancellable(signal, (stop) => loadAddon().showSteps(request, stop)));
}

export async function showDiff(
  ctx: ExtensionContext,
  trail: Trail,
  signal: AbortSignal,
): Promise<void> {
  if (trail.steps.length === 0) return tell(ctx, whyNoSteps(trail));
  const listing = await listChanges(ctx, trail, signal);
  const { files, more, left, diff = "" } = listing;
  const notes = [...leftLines("Changed too, with no diff:", left), ...caveats(trail, listing)];
  if (files.length === 0) {
    return tell(ctx, ["None of the agent's recorded changes is left.", ...notes].join("\n"));
  }
  const title = `The agent changed ${counted(files.length + more, "file")}`;
  const summary = [...indented(files.map(fileLine), more, files.length), ...notes, ""];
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
