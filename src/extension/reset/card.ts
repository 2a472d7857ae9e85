// The reset card: the handoff, set beside what the abandoned attempt's session records.
import { setImmediate } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SessionInput } from "../../node/addon.cjs";
import { cancellable, loadAddon } from "../addon.ts";
import { guarded, messageOf, registerCard, tell } from "../output.ts";
import { type SessionSnapshot, shutdownSignal, withSession } from "../session-input.ts";
import { listChanges } from "../workspace/diff.ts";
import { inheritedTrail } from "../workspace/entries.ts";
import { taskOf } from "../workspace/store.ts";
import { fileLine, leftLine, shownPath, whyNoSteps } from "../workspace/wording.ts";
import { excerpt, layout } from "./card-layout.ts";
import {
  type Attempt,
  CARD,
  FRESH_START,
  latest,
  originOf,
  type ResetCard,
  type ResetRecord,
  whyNewer,
} from "./entries.ts";

/** The session that a reset has just left, and its attempt if that is known already. */
export interface Parent {
  session: SessionSnapshot;
  attempt?: ResetCard["attempt"];
}

const FILES_STORED = 200;

/**
 * Returns the function that shows this session's card, unless it has one. `parent` is absent after
 * a resume, and the parent's file is read instead.
 */
export function registerResetCard(
  pi: ExtensionAPI,
  onAttempt: (attempt: Attempt) => void,
): (ctx: ExtensionContext, parent?: Parent) => Promise<void> {
  const show = registerCard(pi, CARD, layout);
  const closed = shutdownSignal(pi);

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
      (await readAttempt(record, parent?.session, cwd, closed).catch((error) => ({
        unavailable: messageOf(error),
      })));
    if (closed.aborted) return;
    const snapshots = await readSnapshots(ctx, attempt, closed).catch((error) => ({
      off: `Snapshots cannot be read: ${messageOf(error)}`,
    }));
    if (closed.aborted) return;
    if ("cost" in attempt) onAttempt(attempt);
    const can_undo = record.parent_session_file !== null;
    const request = latest(branch, FRESH_START)?.requests[0];
    show(ctx, {
      request: request && excerpt(request),
      reason: excerpt(record.reason),
      handoff: excerpt(record.handoff),
      can_undo,
      attempt,
      snapshots,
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

async function readSnapshots(
  ctx: ExtensionContext,
  attempt: ResetCard["attempt"],
  signal: AbortSignal,
): Promise<ResetCard["snapshots"]> {
  const trail = inheritedTrail(ctx.sessionManager.getEntries());
  if (trail.steps.length === 0) return trail.off ? { off: whyNoSteps(trail) } : undefined;
  // The journal of this session would add what has been undone since the reset.
  const task = { ...taskOf(ctx, trail), sessionId: "" };
  const { files, optional, left, hasLostSteps } = await listChanges(task, [], signal);
  const counted = new Set([...files, ...optional].map(({ path }) => path));
  const lines = [...files, ...optional].map(fileLine);
  lines.push(...left.map(leftLine));
  if ((trail.gaps.length > 0 || hasLostSteps) && "cost" in attempt) {
    for (const { path } of left) counted.add(path);
    const uncounted = attempt.changed_files.filter((path) => !counted.has(path));
    lines.push(...uncounted.map((path) => `${shownPath(path)}  no snapshot`));
  }
  return {
    lines: lines.slice(0, FILES_STORED),
    more: Math.max(0, lines.length - FILES_STORED),
    can_revert: files.length + optional.length > 0,
  };
}
