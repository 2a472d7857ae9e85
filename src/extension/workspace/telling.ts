// Tells the agent which of its changes are gone or back. It reads that with the next prompt.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerMessageCard } from "../output.ts";
import { quotedPaths } from "../reset/message.ts";

const MESSAGE = "debrief-reverted";

export function registerTelling(pi: ExtensionAPI): void {
  registerMessageCard(pi, MESSAGE, "Told to the agent");
}

export function tellAgent(pi: ExtensionAPI, content: string): void {
  pi.sendMessage({ customType: MESSAGE, content, display: true }, { triggerTurn: false });
}

export function undoneLine(by: "undo" | "redo", paths: string[]): string {
  const what =
    by === "undo"
      ? "The user has undone recent changes of yours in these files"
      : "The user has brought the changes that were undone back, in these files";
  return `${what}. Read them again before you rely on them: ${quotedPaths(paths)}.`;
}
