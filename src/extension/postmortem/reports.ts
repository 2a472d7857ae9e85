// `/debrief reports`: lists the project's reports, and shows the one that the user picks.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getMarkdownTheme } from "@earendil-works/pi-coding-agent";
import { Box, Markdown, Text, truncateToWidth } from "@earendil-works/pi-tui";
import type { ListedReport } from "../../node/addon.cjs";
import { cancellable, loadAddon } from "../addon.ts";
import { counted, tell, terminalSafe } from "../output.ts";
import { addSubcommand } from "../subcommands.ts";

interface ShownReport {
  path: string;
  text: string;
}

const ENTRY_TYPE = "debrief-report";
/** The selector of Pi 0.85 cannot scroll, and that of any version wraps long options. */
const PAGE_LENGTH = 10;
const OPTION_COLUMNS = 74;
const OLDER = "Older reports…";

export function registerReports(pi: ExtensionAPI): void {
  pi.registerEntryRenderer<ShownReport>(ENTRY_TYPE, ({ data }, _options, theme) => {
    if (!data) return undefined;
    const box = new Box(1, 1, (text) => theme.bg("customMessageBg", text));
    box.addChild(new Markdown(terminalSafe(data.text), 0, 0, getMarkdownTheme()));
    box.addChild(new Text(theme.fg("dim", `\n${terminalSafe(data.path)}`), 0, 0));
    return box;
  });

  addSubcommand(pi, {
    name: "reports",
    description: "List this project's postmortems, and show one",
    async run(ctx, signal) {
      const addon = loadAddon();
      const { reports, skipped } = await cancellable(signal, (cancel) =>
        addon.listReports(ctx.cwd, cancel),
      );
      for (const { path, reason } of skipped) tell(ctx, `Skipped ${path}: ${reason}.`, "warning");
      if (reports.length === 0) {
        return tell(ctx, "This project has no reports yet. /postmortem writes one.");
      }
      if (!ctx.hasUI) {
        return tell(ctx, reports.map((it, index) => `${row(it, index)}\n   ${it.path}`).join("\n"));
      }
      const picked = await pick(ctx, reports, signal);
      if (!picked) return;
      const shown: ShownReport = { path: picked.path, text: await addon.reportText(picked.path) };
      // Only the terminal UI draws entries. No model sees one.
      if (ctx.mode === "tui") pi.appendEntry(ENTRY_TYPE, shown);
      else tell(ctx, `${shown.text}\n${shown.path}`);
    },
  });
}

async function pick(
  ctx: ExtensionContext,
  reports: ListedReport[],
  signal: AbortSignal,
): Promise<ListedReport | undefined> {
  const title = `${counted(reports.length, "report")}, newest first`;
  for (let first = 0; first < reports.length; first += PAGE_LENGTH) {
    const page = reports.slice(first, first + PAGE_LENGTH);
    const options = page.map((report, index) =>
      terminalSafe(truncateToWidth(row(report, first + index), OPTION_COLUMNS, "…")),
    );
    if (first + PAGE_LENGTH < reports.length) options.push(OLDER);
    const picked = await ctx.ui.select(title, options, { signal });
    if (picked !== OLDER) return picked === undefined ? undefined : page[options.indexOf(picked)];
  }
  return undefined;
}

function row({ date, label, task }: ListedReport, index: number): string {
  // Swedish writes "2026-03-06 14:41".
  const when = date && new Date(date).toLocaleString("sv-SE").slice(0, 16);
  return `${index + 1}. ${when ?? "(no date)"}  ${label}  ${task}`;
}
