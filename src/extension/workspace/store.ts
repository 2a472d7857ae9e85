// Where snapshots are kept, and how the addon's answers about them are unwrapped.
import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { TaskSteps, WorkspaceFolders, WorkspaceProblem } from "../../node/addon.cjs";
import { requestStarts, type Trail } from "./entries.ts";

export type Answer<Value> = { Ok: Value } | { Err: WorkspaceProblem };

export function foldersOf({ cwd }: ExtensionContext): WorkspaceFolders {
  return { cwd, stores: join(getAgentDir(), "debrief", "snapshots") };
}

export function taskOf(ctx: ExtensionContext, { steps, gaps }: Trail): TaskSteps {
  const { sessionManager } = ctx;
  return {
    folders: foldersOf(ctx),
    sessionId: sessionManager.getSessionId(),
    steps,
    requestStarts: requestStarts(sessionManager.getEntries()),
    gaps,
  };
}

export async function answerOf<Value>(asked: Promise<Answer<Value>>): Promise<Value> {
  const answer = await asked;
  if ("Err" in answer) throw new Error(`${answer.Err.why}.`);
  return answer.Ok;
}
