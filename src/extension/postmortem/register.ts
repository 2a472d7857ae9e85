// Registers the postmortem with Pi: its flags, checkpoints, `/postmortem` and `/debrief`.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Reset } from "../reset/register.ts";
import { registerCheckpoints } from "./checkpoint.ts";
import { registerDebrief } from "./debrief.ts";
import { registerPage } from "./page.ts";
import { registerReports } from "./reports.ts";
import { registerReview } from "./review.ts";
import { registerSettings } from "./settings.ts";

export function registerPostmortem(pi: ExtensionAPI, reset: Reset): void {
  registerSettings(pi);
  const isReviewing = registerReview(pi, reset);
  registerCheckpoints(pi, reset, isReviewing);
  registerDebrief(pi);
  registerPage(pi);
  registerReports(pi);
}
