// The reset's two options, validated here so that they work without the addon.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readOption, registerOption, warnOnce } from "../options.ts";

const MAX_AUTO = "reset-max-auto";
const NO_HINTS = "reset-no-hints";
const DEFAULT_MAX_AUTO = 3;

export function registerResetOptions(pi: ExtensionAPI): void {
  registerOption(
    pi,
    MAX_AUTO,
    "string",
    `Most resets in a chain that continue without a UI (default ${DEFAULT_MAX_AUTO})`,
  );
  registerOption(pi, NO_HINTS, "boolean", "Show no hint when the agent looks stuck");
}

export function resetOptions(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): { maxAuto: number; hints: boolean } {
  const read = (name: string, valid: RegExp, expected: string, fallback: string): string => {
    const value = readOption(pi, ctx, name) ?? fallback;
    if (typeof value !== "object" && valid.test(String(value))) return String(value);
    warnOnce(ctx, `${name} must be ${expected}, not ${JSON.stringify(value)}. Using ${fallback}.`);
    return fallback;
  };
  return {
    maxAuto: Number(read(MAX_AUTO, /^\d+$/, "a whole number, 0 or more", String(DEFAULT_MAX_AUTO))),
    hints: read(NO_HINTS, /^(true|false)$/, "true or false", "false") === "false",
  };
}
