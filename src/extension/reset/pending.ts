// A reset between its acceptance and the switch, and the user's messages that it holds back
// meanwhile.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { guarded } from "../output.ts";
import { type ResetRecord, unsentStart } from "./entries.ts";
import { addedTo, textOf } from "./message.ts";

export interface ResetRequest extends Pick<ResetRecord, "trigger" | "reason" | "handoff"> {
  keepRequests: boolean;
}

export interface PendingReset {
  readonly request: ResetRequest | undefined;
  accept(request: ResetRequest, ctx: ExtensionContext): void;
  onAccept(listener: (ctx: ExtensionContext) => void): void;
  /** Holds whatever the user has queued or typed, and empties the editor. */
  holdUnsent(ctx: ExtensionContext): void;
  /** Hands over the messages that the old context was kept from answering. */
  takeHeld(): string[];
  finish(): void;
}

export interface Queued {
  text: string;
  steers: boolean;
}

/** Takes from the queue the message that Pi has just delivered as `text`. */
export function takeDelivered(queue: Queued[], text: string): Queued | undefined {
  // A template has been expanded by now. Pi delivers steering first, and each kind in order.
  const delivered =
    queue.find((item) => item.text === text) ?? queue.find((item) => item.steers) ?? queue[0];
  if (delivered) queue.splice(queue.indexOf(delivered), 1);
  return delivered;
}

export function trackPendingReset(pi: ExtensionAPI): PendingReset {
  let request: ResetRequest | undefined;
  const listeners: ((ctx: ExtensionContext) => void)[] = [];
  const held: string[] = [];
  // Pi does not show extensions its queue, and outside the terminal UI it drops the queue on a
  // switch.
  let queue: Queued[] = [];
  const syncQueue = (ctx: ExtensionContext) => {
    if (!ctx.hasPendingMessages()) queue = [];
  };

  pi.on(
    "input",
    guarded("Keeping a queued message", ({ text, streamingBehavior }, ctx) => {
      syncQueue(ctx);
      if (streamingBehavior) queue.push({ text, steers: streamingBehavior === "steer" });
      if (streamingBehavior || !request) return undefined;
      held.push(text);
      return { action: "handled" as const };
    }),
  );
  pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    const text = textOf(message.content);
    if (request) held.push(text);
    takeDelivered(queue, text);
  });

  return {
    get request() {
      return request;
    },
    accept(accepted, ctx) {
      request = accepted;
      for (const listener of listeners)
        void guarded("Preparing the reset", () => listener(ctx))(undefined, ctx);
    },
    onAccept: (listener) => void listeners.push(listener),
    holdUnsent(ctx) {
      syncQueue(ctx);
      held.push(...queue.splice(0).map((item) => item.text));
      const typed = ctx.ui.getEditorText();
      if (!typed) return;
      // The next child gets a fresh-start message of its own.
      const start = unsentStart(ctx.sessionManager.getBranch());
      held.push(start ? addedTo(start.message, typed) : typed);
      ctx.ui.setEditorText("");
    },
    takeHeld: () => held.splice(0),
    finish() {
      request = undefined;
    },
  };
}
