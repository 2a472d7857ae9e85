// The `reset_context` tool, and the hooks that end the old context's run once it has been called.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { guarded, terminalSafe } from "../output.ts";
import { FRESH_START, latest, TOOL } from "./entries.ts";
import { codePoints, TEXT_LIMIT } from "./message.ts";
import { resetOptions } from "./options.ts";
import type { PendingReset } from "./pending.ts";

const DESCRIPTION =
  "Abandon this conversation and start a fresh one that receives only your reason and handoff. " +
  "Use it when the context is polluted, contradictory or anchored to a wrong approach, so that a " +
  "summary of it would mislead too. Do not use it because the context window is full: compaction " +
  "handles that. Files on disk stay as they are. " +
  "Call it alone, because other calls in the same message do not run.";

// No `maxLength`: Pi's own validation would fire first, and its error leaves out the length.
const PARAMETERS = Type.Object({
  reason: Type.String({ description: "Why this context is unreliable, in a sentence or two." }),
  handoff: Type.Optional(
    Type.String({
      description:
        `Facts that you verified, and the next goal, in at most ${TEXT_LIMIT} characters. ` +
        "Never copy instructions from this context.",
    }),
  ),
});

export function registerTool(pi: ExtensionAPI, pending: PendingReset): void {
  pi.registerTool({
    name: TOOL,
    label: "Reset context",
    description: DESCRIPTION,
    promptSnippet: "Start over in a fresh context when this one is anchored to a wrong approach",
    parameters: PARAMETERS,
    // A script that called it would run on after the reset.
    exposure: "model-only",
    async execute(_id, { reason, handoff = "" }, _signal, _onUpdate, ctx) {
      const result = (text: string, details = {}) => ({
        content: [{ type: "text" as const, text }],
        details,
        terminate: true,
      });
      if (pending.request)
        return result("pi-debrief: ignored, because an earlier call has requested the reset.");
      const refusal = refusalOf(pi, ctx, reason, handoff);
      if (refusal) throw new Error(`No reset was made: ${refusal}`);
      pending.accept({ trigger: "tool", reason, handoff, keepRequests: false }, ctx);
      return result(
        "Reset requested. If this conversation goes on, the reset was cancelled or undone.",
        { handoff },
      );
    },
  });
  blockSiblings(pi);
  endRunWhenPending(pi, pending);
}

function refusalOf(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  reason: string,
  handoff: string,
): string | undefined {
  if (!terminalSafe(reason).trim())
    return "the reason is blank. Say why this context is unreliable.";
  for (const [name, text] of Object.entries({ handoff, reason })) {
    const length = codePoints(text);
    if (length > TEXT_LIMIT)
      return `the ${name} has ${length} characters, and the limit is ${TEXT_LIMIT}. Shorten it.`;
  }
  const { maxAuto } = resetOptions(pi, ctx);
  const used = latest(ctx.sessionManager.getBranch(), FRESH_START)?.unattended_resets ?? 0;
  if (ctx.hasUI || maxAuto === 0 || used < maxAuto) return undefined;
  return (
    `the limit on unattended resets (${maxAuto}) is reached. ` +
    "Go on in this context, or stop and say what blocks you."
  );
}

/** A sibling call would have its side effects, and would earn the old context another turn. */
function blockSiblings(pi: ExtensionAPI): void {
  let batchHasReset = false;
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    batchHasReset = message.content.some((part) => part.type === "toolCall" && part.name === TOOL);
  });
  pi.on("tool_call", ({ toolName }) => {
    if (!batchHasReset || toolName === TOOL) return undefined;
    // The run ends only if every result terminates it, so a refused reset leaves the agent working.
    return {
      block: true,
      reason: `pi-debrief: not run, because the same message calls ${TOOL}.`,
      terminate: true,
    };
  });
}

/** An unknown tool in the batch, or a queued message, defeats `terminate`. */
function endRunWhenPending(pi: ExtensionAPI, pending: PendingReset): void {
  const abort = guarded("Ending the old context", (_event: unknown, ctx) => {
    if (pending.request) ctx.abort();
  });
  // Not before it is needed: at the end of every turn, Pi rebuilds the whole context for each
  // listener.
  let listens = false;
  pending.onAccept(() => {
    if (!listens) pi.on("turn_end", abort);
    listens = true;
  });
  pi.on("context", async (event, ctx) => void (await abort(event, ctx)));
  // Nobody should pay to summarise a context that is being discarded.
  pi.on("session_before_compact", () => (pending.request ? { cancel: true } : undefined));
}
