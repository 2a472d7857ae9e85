// A command of ours that is typed beside the unsent fresh-start message runs as a command. Pi would
// send both to the model, or take the message for the command's arguments.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { commandNames, filterArguments } from "../commands.ts";
import { guarded } from "../output.ts";
import { type FreshStart, unsentStart } from "./entries.ts";
import { bare, OPENING } from "./message.ts";

interface Split {
  command: string;
  /** The editor's text without it. */
  rest: string;
}

export function registerTypedCommands(pi: ExtensionAPI): void {
  pi.on(
    "input",
    guarded("Reading the command", ({ text, source }, ctx) => {
      const start = source === "extension" ? undefined : unsent(ctx);
      const split = start && splitCommand(text, start, commandNames(pi));
      if (!split) return undefined;
      keepInEditor(ctx, split.rest);
      pi.sendUserMessage(split.command, { expandPromptTemplates: true });
      return { action: "handled" as const };
    }),
  );

  filterArguments(pi, (args, ctx) => {
    const at = args.indexOf(OPENING);
    if (at < 0 || !unsent(ctx)) return args;
    keepInEditor(ctx, args.slice(at));
    return args.slice(0, at);
  });
}

function unsent(ctx: ExtensionContext): FreshStart | undefined {
  return ctx.hasUI ? unsentStart(ctx.sessionManager.getBranch()) : undefined;
}

/** The cursor ends up on a line of its own, ready for the task or for another command. */
function keepInEditor(ctx: ExtensionContext, text: string): void {
  ctx.ui.setEditorText(text.trim() + (ctx.mode === "tui" ? "\n\n" : ""));
}

/**
 * Finds a command on a line of its own, or where the cursor can have been: just before or just
 * after the offered text. A line of the message itself is never one: an agent wrote the handoff.
 */
function splitCommand(
  text: string,
  { message, draft }: FreshStart,
  names: string[],
): Split | undefined {
  const isCommand = (line: string) => names.some((name) => `${line} `.startsWith(`/${name} `));
  const offered = message.split("\n").map(bare);
  const endings = [message, draft].map((part) => part.trim().split("\n").at(-1)?.trim() ?? "");

  const lines = text.split("\n");
  // The message's own lines come first, so that each is matched with itself.
  const opening = Math.max(
    0,
    lines.findIndex((line) => line.includes(OPENING)),
  );
  const numbered = [...lines.entries()];
  for (const [index, line] of [...numbered.slice(opening), ...numbered.slice(0, opening)]) {
    if (offered.includes(bare(line))) {
      offered.splice(offered.indexOf(bare(line)), 1);
      continue;
    }
    const [typed = "", ...after] = line.trim().split(OPENING);
    const before = endings.find(
      (ending) => ending && typed.startsWith(ending) && !isCommand(typed),
    );
    const command = typed.slice(before?.length ?? 0).trim();
    if (!isCommand(command)) continue;
    const kept = [before ?? "", ...after].join(OPENING);
    lines.splice(index, 1, ...(kept ? [kept] : []));
    return { command, rest: lines.join("\n") };
  }
  return undefined;
}
