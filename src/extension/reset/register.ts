// Registers the reset with Pi. A reset runs: tool or command, pending, switch, then arrival and
// card in the child.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Guard } from "../verdict/guard.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { warnOfAbandonedSession } from "./abandoned.ts";
import { registerArrival } from "./arrival.ts";
import { registerResetCard } from "./card.ts";
import { registerCommands } from "./commands.ts";
import { registerHint } from "./hint.ts";
import { registerResetOptions } from "./options.ts";
import { trackPendingReset } from "./pending.ts";
import { noteTemplates } from "./templates.ts";
import { registerTool } from "./tool.ts";
import { registerTypedCommands } from "./typed-command.ts";

/** What the rest of the extension may know of a reset. */
export interface Reset {
  /** True from an accepted reset until the switch is made or has failed. */
  isPending(): boolean;
  /** Calls `listener` whenever a reset is accepted. */
  onStart(listener: (ctx: ExtensionContext) => void): void;
}

export function registerReset(pi: ExtensionAPI, guard: Guard, workspace: Workspace): Reset {
  registerResetOptions(pi);
  const pending = trackPendingReset(pi);
  registerTool(pi, pending);
  registerCommands(pi, pending, workspace);
  registerTypedCommands(pi);
  noteTemplates(pi);
  warnOfAbandonedSession(pi);
  const inheritFailures = registerHint(pi, pending, guard);
  registerArrival(pi, registerResetCard(pi, inheritFailures), workspace);
  return { isPending: () => pending.request !== undefined, onStart: pending.onAccept };
}
