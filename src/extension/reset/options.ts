// The reset's options, validated here so that they work without the addon.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readOption, readSwitch, registerOption, warnOnce } from "../options.ts";

const MAX_AUTO = "reset-max-auto";
const NO_HINTS = "reset-no-hints";
const KEEP_REQUESTS = "reset-keep-requests";
const AUTO_REVERT = "reset-auto-revert";
const NO_SNAPSHOTS = "reset-no-snapshots";
const DEFAULT_MAX_AUTO = 3;

export function registerResetOptions(pi: ExtensionAPI): void {
  registerOption(
    pi,
    MAX_AUTO,
    "string",
    `Most resets in a chain that continue without a UI (default ${DEFAULT_MAX_AUTO})`,
  );
  registerOption(pi, NO_HINTS, "boolean", "Show no stuck hint, and no card at the end of a run");
  registerOption(pi, KEEP_REQUESTS, "boolean", "Bring your own messages along in every reset");
  registerOption(pi, AUTO_REVERT, "boolean", "Without a UI, put the files back at each reset");
  registerOption(pi, NO_SNAPSHOTS, "boolean", "Take no snapshots, which /reset-revert needs");
}

export function resetOptions(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): { maxAuto: number; hints: boolean } {
  return { maxAuto: maxAuto(pi, ctx), hints: showsHints(pi, ctx) };
}

export function showsHints(pi: ExtensionAPI, ctx: ExtensionContext): boolean {
  return !readSwitch(pi, ctx, NO_HINTS);
}

export function keepsRequests(pi: ExtensionAPI, ctx: ExtensionContext): boolean {
  return readSwitch(pi, ctx, KEEP_REQUESTS);
}

export function revertsUnasked(pi: ExtensionAPI, ctx: ExtensionContext): boolean {
  return !ctx.hasUI && readSwitch(pi, ctx, AUTO_REVERT);
}

export function takesSnapshots(pi: ExtensionAPI, ctx: ExtensionContext): boolean {
  return !readSwitch(pi, ctx, NO_SNAPSHOTS);
}

function maxAuto(pi: ExtensionAPI, ctx: ExtensionContext): number {
  const value = readOption(pi, ctx, MAX_AUTO) ?? DEFAULT_MAX_AUTO;
  if (typeof value !== "object" && /^\d+$/.test(String(value))) return Number(value);
  const given = JSON.stringify(value);
  warnOnce(
    ctx,
    `${MAX_AUTO} must be a whole number, 0 or more, not ${given}. Using ${DEFAULT_MAX_AUTO}.`,
  );
  return DEFAULT_MAX_AUTO;
}
