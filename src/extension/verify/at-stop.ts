// `--debrief-verify`: runs the approved checks when the agent stops, and sends it back for new
// failures. The addon limits how often.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { loadAddon } from "../addon.ts";
import { readSwitch, registerOption, warnOnce } from "../options.ts";
import { guarded, registerMessageCard } from "../output.ts";
import type { Reset } from "../reset/register.ts";
import { shutdownSignal } from "../session-input.ts";
import type { ShowCard } from "./command.ts";
import { watched } from "./watched.ts";

const OPTION = "debrief-verify";
const MESSAGE_TYPE = "debrief-verify";

export function registerVerifyAtStop(pi: ExtensionAPI, reset: Reset, show: ShowCard): void {
  registerOption(
    pi,
    OPTION,
    "boolean",
    "Run the approved checks when the agent stops, and send it back for new failures",
  );
  registerMessageCard(pi, MESSAGE_TYPE, "Sent back to the agent");
  const shutdown = shutdownSignal(pi);
  let sentBack = 0;
  pi.on("agent_settled", () => {
    sentBack = 0;
  });

  pi.on(
    "agent_end",
    guarded("--debrief-verify", async ({ messages }, ctx) => {
      const last = messages.at(-1);
      const hasFinished = last?.role === "assistant" && last.stopReason === "stop";
      if (!hasFinished || reset.isPending() || !readSwitch(pi, ctx, OPTION)) return;
      const signal = AbortSignal.any([shutdown, ...(ctx.signal ? [ctx.signal] : [])]);
      const { cwd } = ctx;
      const stop = await watched(ctx, signal, (session, progress, cancel) =>
        loadAddon().verifyAtStop(session, cwd, sentBack, progress, cancel),
      );
      if (stop?.unapproved) {
        const advice = "Run /debrief verify once, to approve";
        warnOnce(ctx, `--debrief-verify ran no check. ${advice}:\n${stop.unapproved}`);
      }
      if (stop?.card) show(ctx, stop.card);
      if (!stop?.forAgent || signal.aborted) return;
      sentBack++;
      const message = { customType: MESSAGE_TYPE, content: stop.forAgent, display: true };
      pi.sendMessage(message, { deliverAs: "followUp" });
    }),
  );
}
