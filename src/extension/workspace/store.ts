// Where snapshots are kept, and how the addon's answers about them are unwrapped.
import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { WorkspaceFolders, WorkspaceProblem } from "../../node/addon.cjs";

export type Answer<Value> = { Ok: Value } | { Err: WorkspaceProblem };

export function foldersOf({ cwd }: ExtensionContext): WorkspaceFolders {
  return { cwd, stores: join(getAgentDir(), "debrief", "snapshots") };
}

export async function answerOf<Value>(asked: Promise<Answer<Value>>): Promise<Value> {
  const answer = await asked;
  if ("Err" in answer) throw new Error(`${answer.Err.why}.`);
  return answer.Ok;
}
