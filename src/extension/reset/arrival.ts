// What the new instance of the extension does in the session that a reset or an undo has opened.
import type {
  ExtensionAPI,
  ExtensionContext,
  SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { guarded, tell, terminalSafe } from "../output.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Parent } from "./card.ts";
import { removePartialChild } from "./child-file.ts";
import {
  type FreshStart,
  latest,
  MODEL_CHOICE,
  type ModelChoice,
  UNDONE,
  unsentStart,
} from "./entries.ts";
import { type LeftByChild, noteLeftByChild, revertAttempts } from "./files.ts";
import { holdsRequests, OPENING, paragraphs } from "./message.ts";
import { revertsUnasked } from "./options.ts";

/**
 * What one instance hands to the next. Pi loads the extension anew for each session, so it waits on
 * the process.
 */
interface Carried {
  parent?: Parent;
  undone?: { resetId: string; files: LeftByChild };
}

const UNSENT_WIDGET = "debrief-unsent";

const CARRIED = Symbol.for("pi-debrief.carried");
const host = globalThis as { [CARRIED]?: Carried };

/** Runs a switch of session, and gives `carried` to the instance that it starts. */
export async function carrying<Result>(
  carried: Carried,
  switchSession: () => Promise<Result>,
): Promise<Result> {
  host[CARRIED] = carried;
  try {
    return await switchSession();
  } finally {
    host[CARRIED] = undefined;
  }
}

export function currentModel(
  pi: ExtensionAPI,
  { model }: ExtensionContext,
): ModelChoice | undefined {
  return model && { provider: model.provider, id: model.id, thinking_level: pi.getThinkingLevel() };
}

export function prependToEditor(ctx: ExtensionContext, text: string): void {
  if (text) ctx.ui.setEditorText(paragraphs(terminalSafe(text), ctx.ui.getEditorText()));
}

/** A new child and one that is resumed before anything was sent take the same path. */
export function registerArrival(
  pi: ExtensionAPI,
  showCard: (ctx: ExtensionContext, parent?: Parent) => Promise<void>,
  workspace: Workspace,
): void {
  // Pi 0.85.1 starts a session twice over RPC.
  let started = false;
  let followsModel = false;
  let isOffering = false;
  const revertAll = guarded("The revert", (_: unknown, ctx) =>
    revertAttempts(pi, ctx, workspace, ""),
  );

  pi.on(
    "session_start",
    guarded("Opening the fresh session", async ({ reason }, ctx) => {
      if (started) return;
      started = true;
      const { parent, undone } = host[CARRIED] ?? {};
      host[CARRIED] = undefined;
      // `pi -c` opens the file that was written last.
      if (undone) pi.appendEntry(UNDONE, { reset_id: undone.resetId });
      if (undone) noteLeftByChild(pi, ctx, undone.files);
      const file = ctx.sessionManager.getSessionFile();
      if (file) removePartialChild(file);

      const branch = ctx.sessionManager.getBranch();
      const start = unsentStart(branch);
      if (!start) return;
      const saved = latest(branch, MODEL_CHOICE);
      if (saved && reason !== "reload") await restoreModel(pi, ctx, saved, reason);
      followsModel = true;

      if (!ctx.hasUI) {
        if (!parent)
          tell(
            ctx,
            "This session has an unsent fresh-start message. Pi offers it when opened with a UI.",
          );
        // Print mode would exit without the card.
        await showCard(ctx, parent);
        if (parent && revertsUnasked(pi, ctx)) await revertAll(undefined, ctx);
        return;
      }
      offer(ctx, start);
      isOffering = true;
      void showCard(ctx, parent);
    }),
  );

  pi.on(
    "agent_start",
    guarded("Clearing the reset's prompt", (_event, ctx) => {
      if (isOffering) ctx.ui.setWidget(UNSENT_WIDGET, undefined);
      isOffering = false;
    }),
  );

  const rememberModel = guarded("Saving the model", (_event: unknown, ctx) => {
    if (!followsModel) return;
    const branch = ctx.sessionManager.getBranch();
    const model = currentModel(pi, ctx);
    const changed = JSON.stringify(model) !== JSON.stringify(latest(branch, MODEL_CHOICE));
    if (model && changed && unsentStart(branch)) pi.appendEntry(MODEL_CHOICE, model);
  });
  pi.on("model_select", rememberModel);
  pi.on("thinking_level_select", rememberModel);
}

function offer(ctx: ExtensionContext, { message, draft }: FreshStart): void {
  const steps = holdsRequests(message) ? "Check this message" : "Check this message, add your task";
  ctx.ui.setWidget(UNSENT_WIDGET, [`Not sent yet. ${steps}, then press Enter.`]);
  const typed = ctx.ui.getEditorText();
  if (typed.includes(OPENING)) return;
  // Leave the cursor on a line of its own, outside the untrusted notes.
  const room = ctx.mode === "tui" && !draft && !typed ? "\n\n" : "";
  prependToEditor(ctx, paragraphs(message, draft) + room);
}

async function restoreModel(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  saved: ModelChoice,
  reason: SessionStartEvent["reason"],
): Promise<void> {
  // As with any resumed session, the command line wins.
  const isGiven = (flag: string) => reason === "startup" && process.argv.includes(flag);
  if (isGiven("--model")) return;
  const level = isGiven("--thinking") ? pi.getThinkingLevel() : saved.thinking_level;
  if (ctx.model?.provider !== saved.provider || ctx.model.id !== saved.id) {
    const model = ctx.modelRegistry.find(saved.provider, saved.id);
    if (!model || !(await pi.setModel(model))) {
      tell(
        ctx,
        `${saved.provider}/${saved.id} is not available, ` +
          `so this session uses ${ctx.model?.id ?? "no model"}.`,
        "warning",
      );
    }
  }
  pi.setThinkingLevel(level);
}
