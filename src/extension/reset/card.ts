// The reset card: the handoff, set beside what the abandoned attempt's session records.
import { setImmediate } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SessionInput } from "../../node/addon.cjs";
import { cancellable, loadAddon } from "../addon.ts";
import {
  type Card,
  type CardRow,
  counted,
  GAP,
  guarded,
  messageOf,
  registerCard,
  tell,
  terminalSafe,
} from "../output.ts";
import { type SessionSnapshot, withSession } from "../session-input.ts";
import { outcomeRows } from "../verdict/rows.ts";
import {
  type Attempt,
  CARD,
  latest,
  originOf,
  type ResetCard,
  type ResetRecord,
  whyNewer,
} from "./entries.ts";
import { clip } from "./message.ts";

/** The session that a reset has just left, and its attempt if that is known already. */
export interface Parent {
  session: SessionSnapshot;
  attempt?: ResetCard["attempt"];
}

const MAX_EXCERPT = 240;
const MAX_PATHS = 8;

/**
 * Returns the function that shows this session's card, unless it has one. `parent` is absent after
 * a resume, and the parent's file is read instead.
 */
export function registerResetCard(
  pi: ExtensionAPI,
  onAttempt: (attempt: Attempt) => void,
): (ctx: ExtensionContext, parent?: Parent) => Promise<void> {
  const show = registerCard(pi, CARD, layout);
  const closed = new AbortController();
  pi.on("session_shutdown", () => closed.abort());

  const showOnce = guarded("The reset card", async (parent: Parent | undefined, ctx) => {
    const branch = ctx.sessionManager.getBranch();
    const record = originOf(branch);
    if (!record || latest(branch, CARD)) return;
    const newer = whyNewer(record);
    if (newer) return tell(ctx, `No reset card: ${newer}`, "warning");
    const { cwd } = ctx;
    // Let Pi draw the editor first.
    await setImmediate();
    const attempt =
      parent?.attempt ??
      (await readAttempt(record, parent?.session, cwd, closed.signal).catch((error) => ({
        unavailable: messageOf(error),
      })));
    if (closed.signal.aborted) return;
    if ("cost" in attempt) onAttempt(attempt);
    const can_undo = record.parent_session_file !== null;
    show(ctx, {
      reason: excerpt(record.reason),
      handoff: excerpt(record.handoff),
      can_undo,
      attempt,
    });
  });
  return (ctx, parent) => showOnce(parent, ctx);
}

async function readAttempt(
  record: ResetRecord,
  parent: SessionSnapshot | undefined,
  workspace: string,
  signal: AbortSignal,
): Promise<Attempt> {
  const read = (session: SessionInput) =>
    cancellable(signal, (cancellation) =>
      loadAddon().resetFacts(session, record.handoff, workspace, cancellation),
    );
  const { outcome, changedFiles, lastCheck, missingPaths, cost, recurringFailures } = await (parent
    ? withSession(parent, read)
    : read({
        file: record.parent_session_file ?? undefined,
        leaf: record.parent_leaf_id ?? undefined,
      }));
  return {
    outcome,
    changed_files: changedFiles,
    last_check: lastCheck
      ? {
          command: lastCheck.command,
          passed: lastCheck.result === "passed",
          is_unknown: lastCheck.result === "unknown",
          cause: lastCheck.cause ?? null,
          edits_after: lastCheck.editsAfter,
        }
      : null,
    missing_paths: missingPaths,
    cost,
    recurring_failures: recurringFailures,
  };
}

function excerpt(text: string): string {
  return clip(terminalSafe(text).replace(/\s+/g, " ").trim(), MAX_EXCERPT);
}

function layout({ reason, handoff, can_undo, attempt }: ResetCard): Card {
  const rows: CardRow[] = [];
  if ("cost" in attempt && attempt.outcome) rows.push(...outcomeRows(attempt.outcome), GAP);
  rows.push({ label: "Reason", text: reason });
  if (handoff) rows.push({ label: "Handoff", text: handoff });
  rows.push(GAP);
  if ("unavailable" in attempt)
    rows.push({ label: "Record", text: `Not read. ${attempt.unavailable}`, tone: "dim" });
  else rows.push(...attemptRows(attempt));
  if (can_undo) rows.push(GAP, { text: "/reset-undo goes back to the old session.", tone: "dim" });
  return { title: "Context reset", rows };
}

function attemptRows({ changed_files, last_check, missing_paths, cost }: Attempt): CardRow[] {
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
  const files = counted(changed_files.length, "file");
  const changed = `${files}, still on disk: ${listed(changed_files)}`;
  rows.push({
    label: "Changed",
    text: changed_files.length > 0 ? changed : "No edits were recorded",
  });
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
