// `/debrief verify` and `--debrief-verify`: both run the project's checks, and show one card.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { VerificationCard } from "../../node/addon.cjs";
import { type Card, type CardRow, GAP, registerCard } from "../output.ts";
import type { Reset } from "../reset/register.ts";
import { findingRows, outcomeRows } from "../verdict/rows.ts";
import { registerVerifyAtStop } from "./at-stop.ts";
import { registerVerifyCommand } from "./command.ts";

const TONES: Record<string, CardRow["tone"]> = { passed: "success", failed: "error" };

export function registerVerify(pi: ExtensionAPI, reset: Reset): void {
  const show = registerCard(pi, "debrief-verification", layout);
  registerVerifyCommand(pi, show);
  registerVerifyAtStop(pi, reset, show);
}

function layout({ outcome, checks, findings, notes }: VerificationCard): Card {
  const rows = outcomeRows(outcome);
  for (const [index, { result, command, details, time, failures }] of checks.entries()) {
    const text = `${command}: ${details} (${time})`;
    rows.push({ label: index === 0 ? "Checks" : "", text, tone: TONES[result] ?? "warning" });
    for (const [age, name] of failures) rows.push({ label: "", text: `  ${age} ${name}` });
  }
  if (findings.length + notes.length > 0) rows.push(GAP);
  for (const [index, finding] of findings.entries()) {
    rows.push(...findingRows(`${index + 1}`, finding));
  }
  rows.push(...notes.map((note): CardRow => ({ text: `${note}.`, tone: "dim" })));
  return { title: "Verification", rows };
}
