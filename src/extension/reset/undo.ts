// The switch from a child back to its parent.
import { accessSync, constants, statSync } from "node:fs";
import {
  type ExtensionCommandContext,
  type ExtensionContext,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { guarded, messageOf, tell } from "../output.ts";
import { carrying, prependToEditor } from "./arrival.ts";
import { originOf, unsentStart, whyNewer } from "./entries.ts";

/** Goes back to the session that this one was reset from. The child's file stays. */
export async function switchToParent(ctx: ExtensionCommandContext): Promise<void> {
  const branch = ctx.sessionManager.getBranch();
  const origin = originOf(branch);
  const refuse = (why: string) => tell(ctx, `Cannot undo: ${why}`, "error");
  if (!origin) return refuse("this session did not start from a reset.");
  const newer = whyNewer(origin);
  if (newer) return refuse(newer);
  const file = origin.parent_session_file;
  if (!file) return refuse("the session before the reset was never saved.");
  const problem = whyUnopenable(file);
  if (problem) return refuse(`the session before the reset ${problem}: ${file}`);

  const draft = unsentStart(branch)?.draft ?? "";
  let parent: ExtensionContext | undefined;
  const withSession = async (opened: ExtensionContext) => {
    parent = opened;
    await guarded("Restoring your draft", () => prependToEditor(opened, draft))(undefined, opened);
  };
  await carrying({ undone: origin.reset_id }, () => ctx.switchSession(file, { withSession }));
  if (!parent) return refuse("the switch was cancelled.");
  // Any sooner, and the terminal UI would replace this notice with its own.
  tell(parent, "Back in the session before the reset. The fresh one is kept: see /resume.");
}

/** Pi's terminal UI exits when a switch throws, so the file is tried first. */
function whyUnopenable(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return "was moved or deleted";
    // Opening would block on a pipe, and would write a new session into an empty file.
    if (!stats.isFile() || stats.size === 0) return "is not a session file any more";
    accessSync(file, constants.W_OK);
    SessionManager.open(file);
    return undefined;
  } catch (error) {
    return `cannot be opened (${messageOf(error)})`;
  }
}
