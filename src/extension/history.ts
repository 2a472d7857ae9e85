// `/debrief history`: what this project's sessions say to change, as a card that no model sees.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { HistoryCard, Project } from "../node/addon.cjs";
import { cancellable, loadAddon } from "./addon.ts";
import { type Card, type CardRow, counted, GAP, registerCard } from "./output.ts";
import { addSubcommand } from "./subcommands.ts";

const NO_ADVICE = "Nothing to advise: no costly failure recurs, and no task ended failing.";

export function registerHistory(pi: ExtensionAPI): void {
  const show = registerCard(pi, "debrief-history", layout);
  addSubcommand(pi, {
    name: "history",
    description: "Show what this project's sessions say to change",
    async run(ctx, signal) {
      const project = projectOf(ctx);
      const card = await cancellable(signal, (cancellation) =>
        loadAddon().historyCard(project, cancellation),
      );
      show(ctx, card);
    },
  });
}

export function projectOf(ctx: ExtensionContext): Project {
  return { folder: ctx.cwd, sessionDir: ctx.sessionManager.getSessionDir() };
}

function layout({ advice, totals, unreadable }: HistoryCard): Card {
  const rows = advice.map((text, index): CardRow => ({ label: `${index + 1}`, text }));
  if (rows.length === 0) rows.push({ text: NO_ADVICE });
  rows.push(GAP, { text: `${totals}. \`pi-debrief scan\` lists them.`, tone: "dim" });
  if (unreadable > 0)
    rows.push({ text: `${counted(unreadable, "file")} could not be read.`, tone: "warning" });
  return { title: "History", rows };
}
