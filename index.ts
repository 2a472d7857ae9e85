// The entry that Pi loads. It only registers the package's parts.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerLessons } from "./src/extension/lessons/register.ts";
import { registerPostmortem } from "./src/extension/postmortem/register.ts";
import { registerReset } from "./src/extension/reset/register.ts";

export default function (pi: ExtensionAPI): void {
  registerPostmortem(pi, registerReset(pi));
  registerLessons(pi);
}
