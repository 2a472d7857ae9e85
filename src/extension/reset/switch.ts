// The two switches of session: from a parent to its new child, and back.
import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionCommandContext,
  type ExtensionContext,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { guarded, messageOf, tell } from "../output.ts";
import { snapshotSession } from "../session-input.ts";
import { carrying, currentModel, prependToEditor } from "./arrival.ts";
import {
  FRESH_START,
  type FreshStart,
  latest,
  MODEL_CHOICE,
  originOf,
  RECORD,
  type ResetRecord,
  unsentStart,
} from "./entries.ts";
import { fitRequests, freshStartMessage, ownImages, ownRequests, paragraphs } from "./message.ts";
import { resetOptions } from "./options.ts";
import type { PendingReset, ResetRequest } from "./pending.ts";

/** Makes the pending reset. If that fails, the parent stays open and the user gets their unsent text back. */
export async function switchToChild(
  pi: ExtensionAPI,
  ctx: ExtensionCommandContext,
  request: ResetRequest,
  pending: PendingReset,
): Promise<void> {
  let failure: string | undefined;
  try {
    const { cancelled } = await openChild(pi, ctx, request, pending);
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
    paragraphs(`The reset ${failure}. You are still in the same session; /reset-context tries again.`, handoff),
    "error",
  );
  prependToEditor(ctx, paragraphs(...pending.takeHeld()));
}

function openChild(pi: ExtensionAPI, ctx: ExtensionCommandContext, request: ResetRequest, pending: PendingReset) {
  pending.holdUnsent(ctx);
  const { sessionManager, hasUI } = ctx;
  const branch = sessionManager.getBranch();
  const file = sessionManager.getSessionFile();
  const record: ResetRecord = {
    schema_version: "reset-context-v1",
    reset_id: randomUUID(),
    trigger: request.trigger,
    reason: request.reason,
    handoff: request.handoff,
    parent_session_file: file && existsSync(file) ? file : null,
    parent_leaf_id: sessionManager.getLeafId(),
  };
  const parent = snapshotSession(sessionManager);
  const model = currentModel(pi, ctx);
  const continues = !hasUI && request.trigger === "tool" && resetOptions(pi, ctx).maxAuto > 0;

  const freshStart = (held: string[]): FreshStart => {
    if (hasUI) {
      const requests = request.keepRequests ? ownRequests(branch) : [];
      const message = freshStartMessage(record, fitRequests(requests));
      return { message, draft: paragraphs(...held), requests, unattended_resets: 0 };
    }
    const asked = ownRequests(branch);
    const requests = [...asked, ...held.filter((text) => !asked.includes(text))];
    const unattended_resets = continues ? (latest(branch, FRESH_START)?.unattended_resets ?? 0) + 1 : 0;
    return { message: freshStartMessage(record, requests), draft: "", requests, unattended_resets };
  };

  pi.appendEntry(RECORD, record);
  // Once Pi has begun the switch, the parent is closed. So find out now whether the child can be saved.
  if (file) tryWriting(file, JSON.stringify(record));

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
          saveNow(child);
        } catch (error) {
          unsaved = messageOf(error);
        }
      },
      async withSession(child) {
        pending.finish();
        if (unsaved) tell(child, `The new session could not be saved (${unsaved}). /reset-undo goes back.`, "error");
        if (hasUI) return;
        const proceed = async () => {
          const text = latest(child.sessionManager.getBranch(), FRESH_START)?.message ?? "";
          if (continues) await child.sendUserMessage([{ type: "text", text }, ...ownImages(branch)]);
          else tellHowToResume(child, text);
        };
        await guarded("Continuing after the reset", proceed, "error")(undefined, child);
      },
    }),
  );
}

/** A real write, because `access` sees neither a full disk nor a Windows ACL. */
function tryWriting(beside: string, text: string): void {
  const probe = `${beside}.partial`;
  mkdirSync(dirname(probe), { recursive: true });
  try {
    writeFileSync(probe, text);
  } finally {
    rmSync(probe, { force: true });
  }
}

/** Pi writes a new session only with its first message, so a quit before that would lose the child. */
function saveNow(session: SessionManager): void {
  const file = session.getSessionFile();
  if (!file) return;
  const lines = [session.getHeader(), ...session.getEntries()].map((entry) => `${JSON.stringify(entry)}\n`);
  const partial = `${file}.partial`;
  try {
    writeFileSync(partial, lines.join(""));
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
  // Without this, Pi's own first save fails because the file exists.
  session.setSessionFile(file);
}

function tellHowToResume(child: ExtensionContext, message: string): void {
  const file = child.sessionManager.getSessionFile();
  const how = file
    ? `Resume with: pi --session ${/^[\w./:-]+$/.test(file) ? file : `"${file}"`}`
    : `This session is not saved, so here is its message:\n${message}`;
  tell(child, `The context was reset and nothing was sent. ${how}`);
}

/** Goes back to the session that this one was reset from. The child's file stays. */
export async function switchToParent(ctx: ExtensionCommandContext): Promise<void> {
  const branch = ctx.sessionManager.getBranch();
  const origin = originOf(branch);
  const refuse = (why: string) => tell(ctx, `Cannot undo: ${why}`, "error");
  if (!origin) return refuse("this session did not start from a reset.");
  const file = origin.parent_session_file;
  if (!file) return refuse("the session before the reset was never saved.");
  const problem = whyUnopenable(file);
  if (problem) return refuse(`the session before the reset ${problem}: ${file}`);

  const draft = unsentStart(branch)?.draft ?? "";
  const { cancelled } = await carrying({ undone: origin.reset_id }, () =>
    ctx.switchSession(file, {
      async withSession(parent) {
        await guarded("Restoring your draft", () => prependToEditor(parent, draft))(undefined, parent);
        tell(parent, "Back in the session before the reset. The fresh session is kept: /resume lists it.");
      },
    }),
  );
  if (cancelled) refuse("the switch was cancelled.");
}

/** Pi's terminal UI exits when a switch throws, so the file is tried first. */
function whyUnopenable(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return "was moved or deleted";
    // Opening would block on a pipe, and would write a new session into an empty file.
    if (!stats.isFile() || stats.size === 0) return "is not a session file any more";
    accessSync(file, constants.W_OK);
    SessionManager.open(file);
    return undefined;
  } catch (error) {
    return `cannot be opened (${messageOf(error)})`;
  }
}
