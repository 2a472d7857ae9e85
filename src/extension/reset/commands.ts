// `/reset-context`, `/reset-revert` and `/reset-undo`. Only a command may switch sessions, so the
// tool's reset ends here too.
import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { registerCommand } from "../commands.ts";
import { guarded, tell } from "../output.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { unusedHandoff } from "./entries.ts";
import { revertAttempts } from "./files.ts";
import { codePoints, TEXT_LIMIT } from "./message.ts";
import type { PendingReset, ResetRequest } from "./pending.ts";
import { switchToChild } from "./switch.ts";
import { switchToParent } from "./undo.ts";

const KEEP_REQUESTS = "--keep-requests";
const KEEP_REQUESTS_AT_AN_END = /^--keep-requests(\s+|$)|\s+--keep-requests$/;
const DESCRIPTION = `Start over in a fresh session, with no summary: [${KEEP_REQUESTS}] [reason]`;

export function registerCommands(
  pi: ExtensionAPI,
  pending: PendingReset,
  workspace: Workspace,
): void {
  /** The tool's request, from the end of its run until the command picks it up. */
  let dispatched: ResetRequest | undefined;
  let switching: Promise<void> | undefined;

  function refusesAsBusy(ctx: ExtensionContext, action: string): boolean {
    if (ctx.isIdle() && !pending.request) return false;
    const why = pending.request
      ? "a reset is under way."
      : "the agent is busy. Wait for it, or press Esc to stop it.";
    tell(ctx, `Cannot ${action}: ${why}`, "error");
    return true;
  }

  async function reset(args: string, ctx: ExtensionCommandContext): Promise<void> {
    let request = dispatched;
    dispatched = undefined;
    if (!request) {
      if (refusesAsBusy(ctx, "reset")) return;
      const parsed = parseRequest(args, ctx);
      if (typeof parsed === "string") return tell(ctx, `Cannot reset: ${parsed}`, "error");
      request = parsed;
      pending.accept(request, ctx);
    }
    switching = switchToChild(pi, ctx, request, pending, workspace).finally(() => {
      switching = undefined;
    });
    await switching;
  }

  async function undo(_args: string, ctx: ExtensionCommandContext): Promise<void> {
    if (!refusesAsBusy(ctx, "undo")) await switchToParent(pi, ctx, workspace);
  }

  async function revert(args: string, ctx: ExtensionCommandContext): Promise<void> {
    if (!refusesAsBusy(ctx, "revert")) await revertAttempts(pi, ctx, workspace, args);
  }

  registerCommand(pi, "reset-context", {
    description: DESCRIPTION,
    getArgumentCompletions: (prefix) =>
      KEEP_REQUESTS.startsWith(prefix) && prefix !== KEEP_REQUESTS
        ? [
            {
              value: `${KEEP_REQUESTS} `,
              label: KEEP_REQUESTS,
              description: "Bring your own messages along",
            },
          ]
        : null,
    handler: guarded("The reset", reset, "error"),
  });
  registerCommand(pi, "reset-revert", {
    description: "Put the files back as they were before the abandoned attempts: [PATH…]",
    handler: guarded("The revert", revert, "error"),
  });
  registerCommand(pi, "reset-undo", {
    description: "Go back to the session before the reset",
    handler: guarded("The undo", undo, "error"),
  });

  pi.on(
    "agent_settled",
    guarded("The reset", async (_event, ctx) => {
      if (!pending.request || dispatched || switching) return;
      const { hasUI } = ctx;
      dispatched = pending.request;
      // Pi renames commands whose names collide, and would send an unknown one to the model as
      // text.
      const command = pi.getCommands().find(({ description }) => description === DESCRIPTION);
      pi.sendUserMessage(`/${command?.name ?? "reset-context"}`, { expandPromptTemplates: true });
      // Where Pi has started the command without waiting for it, print mode would exit in the
      // middle of the switch. With a UI, waiting would swallow this event.
      if (!hasUI) await switching;
    }),
  );
}

/** The request that the command's arguments make, or what is wrong with them. */
function parseRequest(args: string, ctx: ExtensionContext): ResetRequest | string {
  const reason = args.trim().replace(KEEP_REQUESTS_AT_AN_END, "");
  const unknown = /^--\S+/.exec(reason)?.[0];
  if (unknown)
    return `${unknown} is not an option. Use /reset-context [${KEEP_REQUESTS}] [reason].`;
  const length = codePoints(reason);
  if (length > TEXT_LIMIT)
    return `the reason has ${length} characters, and the limit is ${TEXT_LIMIT}.`;
  return {
    trigger: "command",
    reason: reason || "Requested by the user.",
    handoff: unusedHandoff(ctx.sessionManager.getBranch()) ?? "",
    keepRequests: reason !== args.trim(),
  };
}
