// `/postmortem`, and the hooks that keep its turn free of tools and of other messages.
import type { ExtensionAPI, MessageRenderer } from "@earendil-works/pi-coding-agent";
import { getMarkdownTheme, keyText } from "@earendil-works/pi-coding-agent";
import { Box, Markdown, Text } from "@earendil-works/pi-tui";
import { registerCommand } from "../commands.ts";
import { guarded, tell, terminalSafe } from "../output.ts";
import { editRequests } from "../pi-versions.ts";
import type { Reset } from "../reset/register.ts";
import { withoutThinking } from "./relay.ts";
import { ReviewRun } from "./review-run.ts";
import { REQUEST_TYPE } from "./review-turn.ts";

/** Returns a function that says whether a review has the conversation. */
export function registerReview(pi: ExtensionAPI, reset: Reset): () => boolean {
  let run: ReviewRun | undefined;

  pi.registerMessageRenderer(REQUEST_TYPE, drawPrompt);
  registerCommand(pi, "postmortem", {
    description: "Review this task and save a report: what happened, what failed and why",
    handler: guarded(
      "/postmortem",
      async (args, ctx) => {
        if (args.trim()) return tell(ctx, "Usage: /postmortem (it takes no arguments)", "error");
        if (run) return tell(ctx, "A postmortem is already under way.", "warning");
        if (reset.isPending())
          return tell(ctx, "A reset is under way. Run /postmortem in the new session.", "warning");
        run = new ReviewRun(pi, ctx);
        // Print mode exits when the command returns.
        await run.done.finally(() => {
          run = undefined;
        });
      },
      "error",
    ),
  });

  reset.onStart((ctx) => {
    if (!run || run.turn) return;
    run.drop();
    tell(
      ctx,
      "The waiting postmortem was dropped for the reset. Run /postmortem in the new session.",
      "warning",
    );
  });

  editRequests(pi, (messages, ctx) => {
    if (!run?.turn?.isDelivered) return undefined;
    // A call to an unknown tool skips `tool_call`, so nothing has told Pi to stop.
    if (run.turn.hasCalledTools) ctx.abort();
    return run.turn.withMaterial(messages);
  });

  // The tools stay declared: removing them would break the provider's cache, and Pi would save the
  // empty list.
  pi.on("tool_call", () => {
    if (!run?.turn) return undefined;
    return {
      block: true,
      reason: "pi-debrief: no tool runs during a postmortem.",
      terminate: true,
    };
  });

  pi.on("message_start", async ({ message }) => {
    if (!run?.turn?.isInterleaved(message)) return;
    run.interrupt("INTERLEAVED_MESSAGE");
    await run.end();
  });

  pi.on("message_end", ({ message }) => {
    if (!run?.turn) return undefined;
    run.turn.noteEnded(message);
    if (message.role !== "assistant" || !run.turn.isDelivered) return undefined;
    // Pi copies this into the message that the turn has noted.
    return { message: withoutThinking(message) };
  });

  pi.on("session_compact", () => run?.afterCompaction());

  // So that the record is there when an RPC client hears that the agent has settled.
  pi.on("agent_settled", async () => {
    if (run?.turn?.isAnswered) await run.end();
  });

  pi.on("session_before_tree", async () => {
    run?.interrupt("SESSION_CHANGED");
    await run?.end();
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    const current = run;
    if (!current) return;
    current.interrupt(
      reason === "quit" || reason === "reload" ? "SESSION_SHUTDOWN" : "SESSION_CHANGED",
    );
    // Pi 0.85 reloads in the middle of a turn, which would go on with nobody to block its tools.
    if (reason === "reload" && current.turn && !ctx.isIdle()) {
      ctx.abort();
      await current.done.catch(() => {});
    }
    await current.end();
  });

  return () => run?.turn !== undefined;
}

/** One line, unless the user expands it: the prompt is long and the same each time. */
const drawPrompt: MessageRenderer = ({ content }, { expanded }, theme) => {
  const box = new Box(1, 1, (text) => theme.bg("customMessageBg", text));
  const label = theme.fg("customMessageLabel", theme.bold("[postmortem]"));
  const hint = theme.fg(
    "dim",
    `(${keyText("app.tools.expand")} to ${expanded ? "hide" : "show"} the prompt)`,
  );
  box.addChild(
    new Text(`${label} ${theme.fg("customMessageText", "Review this task")} ${hint}`, 0, 0),
  );
  if (expanded && typeof content === "string") {
    box.addChild(new Markdown(terminalSafe(content), 0, 1, getMarkdownTheme()));
  }
  return box;
};
