// Shows a long text in the terminal UI, a screen at a time.
import {
  DynamicBorder,
  type ExtensionContext,
  rawKeyHint,
  type ThemeColor,
} from "@earendil-works/pi-coding-agent";
import { matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { terminalSafe } from "../output.ts";

export interface PagerLine {
  text: string;
  colour?: ThemeColor;
  /** `n` and `p` go from one to the next. */
  isHeading?: boolean;
}

/** Our frame takes four rows, and Pi's footer and widgets some more. */
const RESERVED_ROWS = 10;
const MOST_ROWS_OF_A_LINE = 4;

export function showInPager(
  ctx: ExtensionContext,
  title: string,
  lines: PagerLine[],
  signal: AbortSignal,
): Promise<void> {
  return ctx.ui.custom<void>((tui, theme, keys, done) => {
    const close = () => done();
    signal.addEventListener("abort", close);
    const border = new DynamicBorder((line) => theme.fg("border", line));
    let top = 0;
    /** The first line that is below the screen. */
    let below = 0;

    function screenful(width: number): string[] {
      const height = Math.max(MOST_ROWS_OF_A_LINE, tui.terminal.rows - RESERVED_ROWS);
      const rows: string[] = [];
      below = top;
      for (const { text, colour = "text" } of lines.slice(top, top + height)) {
        const wrapped = rowsOf(text, width);
        if (rows.length + wrapped.length > height) break;
        rows.push(...wrapped.map((row) => theme.fg(colour, row)));
        below++;
      }
      while (top > 0 && rows.length < height) rows.push("");
      return rows;
    }

    function topAfter(key: string): number {
      const page = Math.max(1, below - top);
      const hasMore = below < lines.length;
      if (keys.matches(key, "tui.select.up") || matchesKey(key, "k")) return top - 1;
      if (keys.matches(key, "tui.select.down") || matchesKey(key, "j")) return top + +hasMore;
      // Pi does not pass Page Up and Page Down on.
      if (matchesKey(key, "left")) return top - page;
      if (matchesKey(key, "right") || matchesKey(key, "space")) return hasMore ? below : top;
      if (matchesKey(key, "p")) return lines.findLastIndex((it, at) => it.isHeading && at < top);
      if (!matchesKey(key, "n")) return top;
      const next = lines.findIndex((line, at) => line.isHeading && at > top);
      return Math.max(top, next);
    }

    return {
      render(columns) {
        const width = Math.max(1, columns - 2);
        const body = screenful(width);
        const position = theme.fg("muted", `  lines ${top + 1}-${below} of ${lines.length}`);
        const hints = [
          rawKeyHint("↑↓", "scroll"),
          rawKeyHint("←→", "page"),
          rawKeyHint("n/p", "file"),
          rawKeyHint("q", "close"),
        ];
        const rows = [theme.fg("accent", theme.bold(title)) + position, ...body, hints.join("  ")];
        const fitted = rows.map((row) => ` ${truncateToWidth(row, width, "…")}`);
        return [...border.render(columns), ...fitted, ...border.render(columns)];
      },
      handleInput(key) {
        if (keys.matches(key, "tui.select.cancel") || matchesKey(key, "q")) return close();
        top = Math.max(0, topAfter(key));
        tui.requestRender();
      },
      invalidate() {},
      dispose: () => signal.removeEventListener("abort", close),
    };
  });
}

function rowsOf(text: string, width: number): string[] {
  const start = text.slice(0, 2 * MOST_ROWS_OF_A_LINE * width).replaceAll("\r", "");
  const rows = wrapTextWithAnsi(terminalSafe(start).replaceAll("\t", "  "), width);
  if (rows.length <= MOST_ROWS_OF_A_LINE) return rows;
  return [...rows.slice(0, MOST_ROWS_OF_A_LINE - 1), "… (the line goes on)"];
}
