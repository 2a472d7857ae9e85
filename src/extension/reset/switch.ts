// The switch from a parent session to its new child.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { guarded, messageOf, oneLine, tell } from "../output.ts";
import { snapshotSession } from "../session-input.ts";
import { INHERITED, revertSteps } from "../workspace/entries.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { carrying, currentModel, prependToEditor } from "./arrival.ts";
import { checkWritable, resumeCommand, saveChild } from "./child-file.ts";
import {
  CARD,
  FRESH_START,
  type FreshStart,
  latest,
  MODEL_CHOICE,
  RECORD,
  type ResetRecord,
  SCHEMA,
  unsentStart,
  untilToolReset,
} from "./entries.ts";
import { clip, freshStartMessage, paragraphs } from "./message.ts";
import { keepsRequests, resetOptions } from "./options.ts";
import type { PendingReset, ResetRequest } from "./pending.ts";
import { fitRequests, ownImages, ownRequests } from "./requests.ts";

const NAME_PREFIX = "After a reset: ";
const MOST_NAME_LENGTH = 80;

/**
 * Makes the pending reset. If that fails, the parent stays open and the user gets their unsent text
 * back.
 */
export async function switchToChild(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  request: ResetRequest,
  pending: PendingReset,
  workspace: Workspace,
): Promise<void> {
  let failure: string | undefined;
  try {
    const { cancelled } = await openChild(pi, ctx, request, pending, workspace);
    if (cancelled) failure = "was cancelled by another extension";
  } catch (error) {
    failure = `failed (${messageOf(error)})`;
  } finally {
    pending.finish();
  }
  if (!failure) return;

  const handoff = request.handoff.trim() && `The handoff was: ${request.handoff}`;
  tell(
    ctx,
    paragraphs(
      `The reset ${failure}. You are still in the same session; /reset-context tries again.`,
      handoff,
    ),
    "error",
  );
  prependToEditor(ctx, paragraphs(...pending.takeHeld()));
}

function openChild(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  request: ResetRequest,
  pending: PendingReset,
  workspace: Workspace,
) {
  pending.holdUnsent(ctx);
  const { sessionManager, hasUI } = ctx;
  const branch = sessionManager.getBranch();
  const file = sessionManager.getSessionFile();
  const record: ResetRecord = {
    schema_version: SCHEMA,
    reset_id: randomUUID(),
    trigger: request.trigger,
    reason: request.reason,
    handoff: request.handoff,
    parent_session_file: file && existsSync(file) ? file : null,
    parent_leaf_id: sessionManager.getLeafId(),
  };
  // A child in which nothing was sent made no attempt of its own, so its card still holds.
  const isAsItCame = unsentStart(branch) && revertSteps(sessionManager.getEntries()).length === 0;
  const attempt = isAsItCame ? latest(branch, CARD)?.attempt : undefined;
  const parent = { session: snapshotSession(sessionManager), attempt };
  const model = currentModel(pi, ctx);
  const continues = !hasUI && request.trigger === "tool" && resetOptions(pi, ctx).maxAuto > 0;

  const trail = workspace.trail(ctx);
  const isKeeping = request.keepRequests || keepsRequests(pi, ctx);
  const answered = request.trigger === "tool" ? untilToolReset(branch) : branch;
  const asked = ownRequests(answered);
  const name = childName(pi.getSessionName() ?? asked[0]);

  const freshStart = (held: string[]): FreshStart => {
    if (hasUI) {
      const message = freshStartMessage(record, isKeeping ? fitRequests(asked) : []);
      return { message, draft: paragraphs(...held), requests: asked, unattended_resets: 0 };
    }
    const requests = [...ownRequests(answered, "whole"), ...held];
    const unattended_resets = continues
      ? (latest(branch, FRESH_START)?.unattended_resets ?? 0) + 1
      : 0;
    return { message: freshStartMessage(record, requests), draft: "", requests, unattended_resets };
  };

  // Pi closes the parent before it opens the child, and keeps in memory an entry that it failed to
  // write, which breaks the file's chain. So the disk is tried before either.
  if (file) checkWritable(file, JSON.stringify(record));
  pi.appendEntry(RECORD, record);

  // An exception in `setup` or `withSession` would end Pi.
  let unsaved: string | undefined;
  return carrying({ parent }, () =>
    ctx.newSession({
      parentSession: record.parent_session_file ?? undefined,
      async setup(child) {
        try {
          child.appendCustomEntry(RECORD, record);
          child.appendCustomEntry(FRESH_START, freshStart(pending.takeHeld()));
          if (model) child.appendCustomEntry(MODEL_CHOICE, model);
          child.appendCustomEntry(INHERITED, trail);
          if (name) child.appendSessionInfo(name);
          if (file) saveChild(child, file);
        } catch (error) {
          unsaved = messageOf(error);
        }
      },
      async withSession(child) {
        pending.finish();
        if (unsaved)
          tell(
            child,
            `The new session is not on disk yet (${unsaved}). /reset-undo goes back.`,
            "warning",
          );
        if (hasUI) return;
        const proceed = async () => {
          const text = latest(child.sessionManager.getBranch(), FRESH_START)?.message ?? "";
          if (continues)
            await child.sendUserMessage([{ type: "text", text }, ...ownImages(branch)]);
          else tellHowToResume(child, text);
        };
        await guarded("Continuing after the reset", proceed, "error")(undefined, child);
      },
    }),
  );
}

/** Without a name, `/resume` would list every child by the same fresh-start message. */
function childName(task: string | undefined): string | undefined {
  const line = oneLine(task ?? "");
  if (!line) return undefined;
  return clip(line.startsWith(NAME_PREFIX) ? line : NAME_PREFIX + line, MOST_NAME_LENGTH);
}

function tellHowToResume(child: ExtensionContext, message: string): void {
  const file = child.sessionManager.getSessionFile();
  const how = file
    ? `Resume with: ${resumeCommand(file)}`
    : `This session is not saved, so here is its message:\n${message}`;
  tell(child, `The context was reset and nothing was sent. ${how}`);
}
