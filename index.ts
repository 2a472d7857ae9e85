// The entry that Pi loads. It only registers the package's parts.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerReset } from "./src/extension/reset/register.ts";

export default function (pi: ExtensionAPI): void {
  registerReset(pi);
}
