// `/debrief`: the live session's totals and findings, as a card that no model sees.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { DebriefCard } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { type Card, type CardRow, guarded, registerCard, tell } from "../output.ts";
import { readSession } from "./relay.ts";

export function registerDebrief(pi: ExtensionAPI): void {
  const show = registerCard(pi, "debrief-card", layout);
  const shutdown = new AbortController();
  pi.on("session_shutdown", () => shutdown.abort());

  pi.registerCommand("debrief", {
    description: "Show this session's totals and findings, with no model request",
    handler: guarded(
      "/debrief",
      async (args, ctx) => {
        if (args.trim()) return tell(ctx, "Usage: /debrief (it takes no arguments)", "error");
        show(ctx, await readSession(ctx, shutdown.signal, loadAddon().debrief));
      },
      "error",
    ),
  });
}

function layout({ totals, groups }: DebriefCard): Card {
  let number = 0;
  const findings = groups.flatMap(({ title, findings, more }): CardRow[] => [
    { text: `\n${title}`, tone: "warning" },
    ...findings.map((text) => ({ label: `${++number}`, text })),
    ...(more > 0 ? [{ label: "", text: `…and ${more} more`, tone: "dim" } as const] : []),
  ]);
  const rows = totals.map((text): CardRow => ({ text }));
  return {
    title: "Debrief",
    rows: rows.concat(findings.length > 0 ? findings : { text: "No findings", tone: "dim" }),
  };
}
