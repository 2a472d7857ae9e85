// Registers the reset with Pi.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { registerOption } from "../options.ts";

/** What the rest of the extension may know of a reset. */
export interface Reset {
  /** True from an accepted reset until the switch is made or has failed. */
  isPending(): boolean;
  /** Calls `listener` whenever a reset is accepted. */
  onStart(listener: (ctx: ExtensionContext) => void): void;
}

export function registerReset(pi: ExtensionAPI): Reset {
  registerOption(pi, "reset-max-auto", "string", "Most unattended resets in a row (default 3)");
  const listeners: ((ctx: ExtensionContext) => void)[] = [];
  return { isPending: () => false, onStart: (listener) => void listeners.push(listener) };
}
