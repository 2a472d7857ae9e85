// The entry that Pi loads. It only registers the package's parts.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerHistory } from "./src/extension/history.ts";
import { registerLessons } from "./src/extension/lessons/register.ts";
import { registerPostmortem } from "./src/extension/postmortem/register.ts";
import { registerReset } from "./src/extension/reset/register.ts";
import { registerGuard } from "./src/extension/verdict/guard.ts";
import { registerRunEnd } from "./src/extension/verdict/run-end.ts";
import { registerVerify } from "./src/extension/verify/register.ts";
import { registerWorkspace } from "./src/extension/workspace/register.ts";

export default function (pi: ExtensionAPI): void {
  const guard = registerGuard(pi);
  const reset = registerReset(pi, guard, registerWorkspace(pi));
  // First, since Pi may exit as soon as a review has seen its run settle.
  registerRunEnd(pi, reset, guard);
  registerPostmortem(pi, reset);
  registerVerify(pi, reset);
  registerLessons(pi);
  registerHistory(pi);
}
