// The postmortem's flags. Rust knows their defaults and ranges, and checks the values.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Settings } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { readOption, registerOption, warnOnce } from "../options.ts";
import { afterRedraw, messageOf } from "../output.ts";

const OPTIONS = [
  [
    "postmortem-no-checkpoints",
    "boolean",
    "Make no checkpoint at a compaction; saved ones are still reviewed",
  ],
  [
    "postmortem-checkpoint-timeout-ms",
    "string",
    "Longest wait for a checkpoint's model request, in milliseconds",
  ],
  [
    "postmortem-checkpoint-max-tokens",
    "string",
    "Most tokens that the model may write for a checkpoint",
  ],
  ["postmortem-checkpoint-max-input-tokens", "string", "Most tokens in a checkpoint's request"],
  [
    "postmortem-final-checkpoint-max-input-tokens",
    "string",
    "Most tokens that /postmortem adds to the context",
  ],
  [
    "postmortem-checkpoint-model",
    "string",
    "Model for checkpoints, as provider/id, in place of the session's",
  ],
  ["postmortem-token-estimator", "string", "How tokens are estimated: byte-class or bytes/2"],
  [
    "postmortem-no-evidence",
    "boolean",
    "Give /postmortem only the visible context and the checkpoints",
  ],
] as const;

export function registerSettings(pi: ExtensionAPI): void {
  for (const [name, type, description] of OPTIONS) registerOption(pi, name, type, description);

  // A mistyped value is reported now, not hours later. With nothing to check, the addon stays
  // unloaded.
  pi.on("session_start", (_event, ctx) => {
    if (Object.keys(givenOptions(pi, ctx)).length > 0) checkSettings(pi, ctx);
  });
}

/** The settings in force. Throws if the addon cannot be loaded. */
export function currentSettings(pi: ExtensionAPI, ctx: ExtensionContext): Settings {
  const { settings, warnings } = loadAddon().readSettings(givenOptions(pi, ctx));
  for (const warning of warnings) warnOnce(ctx, warning);
  return settings;
}

/** Warns, once, of an invalid value or a missing addon. */
export function checkSettings(pi: ExtensionAPI, ctx: ExtensionContext): void {
  afterRedraw(ctx, () => {
    try {
      currentSettings(pi, ctx);
    } catch (error) {
      warnOnce(ctx, `Postmortem checkpoints are off. ${messageOf(error)}`);
    }
  });
}

/** For work that the user did not ask for, which a missing addon must not disturb. */
export function settingsIfAvailable(pi: ExtensionAPI, ctx: ExtensionContext): Settings | undefined {
  try {
    return currentSettings(pi, ctx);
  } catch {
    return undefined;
  }
}

function givenOptions(pi: ExtensionAPI, ctx: ExtensionContext): Record<string, unknown> {
  const values = OPTIONS.map(([name]) => [name, readOption(pi, ctx, name)] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
