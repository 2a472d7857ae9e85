// Registers our slash commands, and lets one part of the package see their arguments first.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

type Command = Parameters<ExtensionAPI["registerCommand"]>[1];
type ArgumentFilter = (args: string, ctx: ExtensionCommandContext) => string;

const descriptionsByInstance = new WeakMap<ExtensionAPI, Command["description"][]>();
const filterByInstance = new WeakMap<ExtensionAPI, ArgumentFilter>();

export function registerCommand(pi: ExtensionAPI, name: string, command: Command): void {
  descriptionsByInstance.set(pi, [...(descriptionsByInstance.get(pi) ?? []), command.description]);
  pi.registerCommand(name, {
    ...command,
    handler: (args, ctx) => command.handler(filterByInstance.get(pi)?.(args, ctx) ?? args, ctx),
  });
}

export function filterArguments(pi: ExtensionAPI, filter: ArgumentFilter): void {
  filterByInstance.set(pi, filter);
}

/** As the user types them. Pi renames commands whose names collide, so they are found by text. */
export function commandNames(pi: ExtensionAPI): string[] {
  const ours = descriptionsByInstance.get(pi) ?? [];
  const commands = pi.getCommands().filter(({ description }) => ours.includes(description));
  return commands.map(({ name }) => name);
}
