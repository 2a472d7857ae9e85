// Shows what a verification is doing, and lets Esc end it.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import type { Cancellation, SessionInput, VerifyProgress } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { oneLine } from "../output.ts";
import { readSession } from "../session-input.ts";

const STATUS_KEY = "debrief-verify";
const INTERVAL_MS = 150;

/** Resolves with `undefined` if Esc or `signal` ended it. */
export async function watched<Result>(
  ctx: ExtensionContext,
  signal: AbortSignal,
  job: (session: SessionInput, progress: VerifyProgress, cancel: Cancellation) => Promise<Result>,
): Promise<Result | undefined> {
  const progress = new (loadAddon().VerifyProgress)();
  const byUser = new AbortController();
  const stopped = AbortSignal.any([signal, byUser.signal]);
  const hint = ctx.mode === "tui" ? " (Esc to stop)" : "";
  const stopListening = ctx.ui.onTerminalInput((key) => {
    if (matchesKey(key, "escape")) byUser.abort();
    return undefined;
  });
  let shown = "";
  const timer = setInterval(() => {
    if (progress.step() === shown) return;
    shown = progress.step();
    setStatus(ctx, `${oneLine(shown)}…${hint}`);
  }, INTERVAL_MS);
  try {
    return await readSession(ctx, stopped, (session, cancel) => job(session, progress, cancel));
  } catch (error) {
    if (stopped.aborted) return undefined;
    throw error;
  } finally {
    clearInterval(timer);
    stopListening();
    if (shown) setStatus(ctx, undefined);
  }
}

function setStatus(ctx: ExtensionContext, text: string | undefined): void {
  try {
    ctx.ui.setStatus(STATUS_KEY, text);
  } catch {
    // The session was replaced, and its screen is gone.
  }
}
