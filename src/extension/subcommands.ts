// The words that may follow `/debrief`. Each part of the package adds its own.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

export interface Subcommand {
  name: string;
  description: string;
  takesArguments?: boolean;
  /** `signal` fires when the session ends. An error that it throws becomes a notice. */
  run(ctx: ExtensionCommandContext, signal: AbortSignal, args: string): Promise<void>;
}

const byInstance = new WeakMap<ExtensionAPI, Subcommand[]>();

export function addSubcommand(pi: ExtensionAPI, subcommand: Subcommand): void {
  byInstance.set(pi, [...subcommandsOf(pi), subcommand]);
}

export function subcommandsOf(pi: ExtensionAPI): Subcommand[] {
  return byInstance.get(pi) ?? [];
}
