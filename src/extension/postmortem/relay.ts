// Pi's models, replies and sessions, in the form that the addon takes.
import type { Api, AssistantMessage, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Cancellation, ModelInfo, Reply, SessionInput } from "../../node/addon.cjs";
import { cancellable } from "../addon.ts";
import { snapshotSession, withSession } from "../session-input.ts";

/** With no model to choose from, Pi holds a placeholder. */
export function sessionModel({ model }: ExtensionContext): Model<Api> | undefined {
  return model?.api === "unknown" ? undefined : model;
}

export function describeModel(ctx: ExtensionContext, model: Model<Api>): ModelInfo {
  const { provider, id, maxTokens, reasoning } = model;
  // A virtual model may declare no window. Pi knows that of the model it last routed to.
  const contextWindow = model.contextWindow || (ctx.getContextUsage()?.contextWindow ?? 0);
  return { provider, id, contextWindow, maxTokens, reasoning };
}

export function describeReply({
  content,
  stopReason,
  errorMessage,
  usage,
}: AssistantMessage): Reply {
  const text = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  const calledTool = content.some((part) => part.type === "toolCall");
  // Through JSON, because the addon refuses NaN, which is the cost of a model that lacks a price.
  return { text, stopReason, errorMessage, calledTool, usage: JSON.parse(JSON.stringify(usage)) };
}

/** Runs `read` on the session as it is now. `signal` cancels it, and the promise then rejects. */
export function readSession<Result>(
  ctx: ExtensionContext,
  signal: AbortSignal,
  read: (session: SessionInput, cancellation: Cancellation) => Promise<Result>,
): Promise<Result> {
  const snapshot = snapshotSession(ctx.sessionManager);
  return cancellable(signal, (cancellation) =>
    withSession(snapshot, (session) => read(session, cancellation)),
  );
}
