// The rows that all cards use for an outcome and for a finding.
import type { CardFinding, CardOutcome } from "../../node/addon.cjs";
import type { CardRow } from "../output.ts";

const STATUS_TONES: Record<string, CardRow["tone"]> = {
  failing: "error",
  stopped: "warning",
  unchecked: "warning",
  passing: "success",
};

/** The reset card has no heading, and neither has a card that an earlier release stored. */
type ShownOutcome = Omit<CardOutcome, "heading"> & { heading?: string };

export function outcomeRows({ status, heading = status, summary }: ShownOutcome): CardRow[] {
  return [
    { label: "Outcome", text: heading, tone: STATUS_TONES[status] },
    { label: "", text: summary },
  ];
}

export function findingRows(label: string, finding: CardFinding): CardRow[] {
  return [
    { label, text: finding.title, tone: finding.severity === "high" ? "error" : "warning" },
    { label: "", text: finding.summary },
    { label: "", text: finding.advice, tone: "dim" },
  ];
}
