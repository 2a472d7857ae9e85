// The rows of the reset card.
import { type Card, type CardRow, counted, GAP, oneLine } from "../output.ts";
import { outcomeRows } from "../verdict/rows.ts";
import type { Attempt, CardFiles, ResetCard } from "./entries.ts";
import { clip } from "./message.ts";

const MAX_EXCERPT = 240;
const MAX_PATHS = 8;
/** Until the card is expanded. */
const FILES_SHOWN = 12;

export function excerpt(text: string): string {
  return clip(oneLine(text), MAX_EXCERPT);
}

export function layout(card: ResetCard, isExpanded: boolean): Card {
  const { request, reason, handoff, can_undo, attempt, snapshots } = card;
  const files = snapshots && "lines" in snapshots ? snapshots : undefined;
  const rows: CardRow[] = [];
  if ("cost" in attempt && attempt.outcome) rows.push(...outcomeRows(attempt.outcome), GAP);
  if (request) rows.push({ label: "Request", text: request });
  rows.push({ label: "Reason", text: reason });
  if (handoff) rows.push({ label: "Handoff", text: handoff });
  rows.push(GAP);
  const changed = files && fileRows(files, isExpanded);
  if ("cost" in attempt) {
    rows.push(...attemptRows(attempt, changed));
  } else {
    rows.push({ label: "Record", text: `Not read. ${attempt.unavailable}`, tone: "dim" });
    rows.push(...(changed ?? []));
  }

  const offers: string[] = [];
  if (snapshots && "off" in snapshots) offers.push(snapshots.off);
  if (files?.can_revert)
    offers.push("/debrief diff shows the changes. /reset-revert takes them out.");
  if (can_undo) offers.push("/reset-undo goes back to the old session.");
  if (offers.length > 0) rows.push(GAP, ...offers.map((text): CardRow => ({ text, tone: "dim" })));
  return { title: "Context reset", rows };
}

function fileRows({ lines, more }: CardFiles, isExpanded: boolean): CardRow[] {
  if (lines.length === 0) return [{ label: "Changed", text: "No changes are left on disk" }];
  const shown = isExpanded ? lines : lines.slice(0, FILES_SHOWN);
  const total = lines.length + more;
  const rows: CardRow[] = [{ label: "Changed", text: `${counted(total, "file")}, still on disk` }];
  for (const text of shown) rows.push({ label: "", text });
  if (total > shown.length) rows.push({ label: "", text: `and ${total - shown.length} more` });
  return rows;
}

/** For a project with no snapshots. */
function editedFilesRow(paths: string[]): CardRow {
  const changed = `${counted(paths.length, "file")}, still on disk: ${listed(paths)}`;
  return { label: "Changed", text: paths.length > 0 ? changed : "No edits were recorded" };
}

function attemptRows(attempt: Attempt, changed: CardRow[] | undefined): CardRow[] {
  const { changed_files, last_check, missing_paths, cost } = attempt;
  const rows: CardRow[] = [];
  if (last_check) {
    const { cause, edits_after } = last_check;
    rows.push(lastCheckRow(last_check));
    if (cause) rows.push({ label: "", text: excerpt(cause) });
    if (edits_after > 0)
      rows.push({
        label: "",
        text: `${counted(edits_after, "edit")} since then, not checked`,
        tone: "warning",
      });
  } else {
    rows.push({ label: "Last check", text: "No test or build was run" });
  }
  rows.push(...(changed ?? [editedFilesRow(changed_files)]));
  if (missing_paths.length > 0) {
    rows.push({
      label: "Not found",
      text: `${listed(missing_paths)} (named in the handoff)`,
      tone: "warning",
    });
  }
  rows.push({
    label: "Cost",
    text: cost > 0 && cost < 0.005 ? "Under $0.01" : `$${cost.toFixed(2)}`,
  });
  return rows;
}

function lastCheckRow({
  command,
  passed,
  is_unknown,
}: NonNullable<Attempt["last_check"]>): CardRow {
  const label = "Last check";
  if (is_unknown) return { label, text: `Result unknown: ${excerpt(command)}`, tone: "warning" };
  if (passed) return { label, text: `Passed: ${excerpt(command)}`, tone: "success" };
  return { label, text: `FAILED: ${excerpt(command)}`, tone: "error" };
}

function listed(paths: string[]): string {
  const rest = paths.length - MAX_PATHS;
  return paths.slice(0, MAX_PATHS).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
