// The stuck hint: feeds each tool result to the addon's rules, and passes on the line that they
// return.
import type { ToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { StuckWatch } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { guarded, tell } from "../output.ts";
import { type Attempt, CARD, latest } from "./entries.ts";
import { textOf } from "./message.ts";
import { resetOptions } from "./options.ts";
import type { PendingReset } from "./pending.ts";

/** Returns the function that tells the watch which failures the parent kept hitting. */
export function registerHint(pi: ExtensionAPI, pending: PendingReset): (parent: Attempt) => void {
  let enabled = false;
  let watch: StuckWatch | undefined;
  let turn = 0;
  let calls: ToolCall[] = [];
  const inherited: string[] = [];
  const inherit = (parent: Attempt) => void inherited.push(...parent.recurring_failures);

  pi.on(
    "session_start",
    guarded("Reading the reset's options", (_event, ctx) => {
      enabled = resetOptions(pi, ctx).hints;
      const attempt = latest(ctx.sessionManager.getBranch(), CARD)?.attempt;
      if (attempt && "cost" in attempt) inherit(attempt);
    }),
  );

  pi.on("message_start", ({ message }) => {
    if (message.role === "user") watch?.userSpoke();
  });

  // Not `tool_result`, which skips calls with bad arguments and reports parallel calls in any
  // order. Nor `turn_end`, for each listener of which Pi rebuilds the whole context.
  pi.on(
    "message_end",
    guarded("The stuck hint", ({ message }, ctx) => {
      if (message.role === "assistant") {
        turn++;
        calls = message.content.filter((part) => part.type === "toolCall");
      }
      if (!enabled || pending.request || message.role !== "toolResult") return;
      try {
        watch ??= new (loadAddon().StuckWatch)();
      } catch {
        // Nobody asked for a hint. The card and /postmortem say how to mend the addon.
        enabled = false;
        return;
      }
      if (inherited.length > 0) watch.inherit(inherited.splice(0));
      const { toolCallId, toolName, content, isError } = message;
      const input = JSON.stringify(calls.find(({ id }) => id === toolCallId)?.arguments ?? {});
      const hint = watch.observe({ turn, tool: toolName, input, output: textOf(content), isError });
      if (hint) tell(ctx, hint, "warning");
    }),
  );
  return inherit;
}
