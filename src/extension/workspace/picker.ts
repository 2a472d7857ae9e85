// Lets the user choose the files of an undo or a redo, in the terminal UI.
import {
  DynamicBorder,
  type ExtensionContext,
  keyHint,
  rawKeyHint,
} from "@earendil-works/pi-coding-agent";
import { matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { FileListing, FileRow } from "../../node/addon.cjs";
import { terminalSafe } from "../output.ts";
import { fileLine, LEFT_ALONE, leftLine } from "./wording.ts";

/** How the user's choice differs from the listing's. */
export interface Picks {
  picked: string[];
  skipped: string[];
}

interface Line {
  text: string;
  /** Only a file that can be chosen has these. */
  file?: FileRow;
  group?: FileRow[];
  isHeading?: boolean;
}

/** Our frame takes four rows, and Pi's footer and widgets some more. */
const RESERVED_ROWS = 10;
const MOST_ROWS = 20;
const DETAIL_ROWS = 3;

/** Resolves with `undefined` if the user cancels. */
export function pickFiles(
  ctx: ExtensionContext,
  question: (count: number) => string,
  listing: FileListing,
): Promise<Picks | undefined> {
  const lines = linesOf(listing);
  const ticked = new Set(listing.files);
  const pathsOf = (files: FileRow[]) => files.map(({ path }) => path);

  function toggle(files: FileRow[]): void {
    const areAllTicked = files.every((file) => ticked.has(file));
    for (const file of files) {
      if (areAllTicked) ticked.delete(file);
      else ticked.add(file);
    }
  }

  return ctx.ui.custom<Picks | undefined>((tui, theme, keys, done) => {
    const border = new DynamicBorder((line) => theme.fg("border", line));
    const height = () =>
      Math.max(3, Math.min(MOST_ROWS, tui.terminal.rows - RESERVED_ROWS - DETAIL_ROWS));
    let selected = lines.findIndex((line) => !line.isHeading);

    function moveBy(rows: number): void {
      selected = Math.max(0, Math.min(selected + rows, lines.length - 1));
      if (lines[selected]?.isHeading) selected += rows < 0 && selected > 0 ? -1 : 1;
    }

    function row(line: Line): string {
      if (line.isHeading) return theme.fg("warning", line.text);
      const isSelected = line === lines[selected];
      const box = !line.file ? "" : ticked.has(line.file) ? "[x] " : "[ ] ";
      const colour = isSelected ? "accent" : line.file && ticked.has(line.file) ? "text" : "muted";
      return theme.fg(colour, `${isSelected ? "→" : " "} ${box}${line.text}`);
    }

    /** The selected line in full, if any line is cut. */
    function detail(width: number): string[] {
      if (lines.every(({ text }) => text.length + 6 <= width)) return [];
      const rows = wrapTextWithAnsi(lines[selected]?.text ?? "", width);
      const padded = [
        "",
        ...(rows.length > 1 || rows.join("").length + 6 > width ? rows : []),
        "",
        "",
        "",
      ];
      return padded.slice(0, DETAIL_ROWS + 1).map((text) => theme.fg("muted", text));
    }

    return {
      render(columns) {
        const width = Math.max(1, columns - 2);
        const isLong = lines.length > height();
        const first = Math.max(0, Math.min(selected - (height() >> 1), lines.length - height()));
        const count = new Set(pathsOf([...ticked])).size;
        const hints = [
          rawKeyHint("space", "tick"),
          rawKeyHint("a", "tick group"),
          ...(isLong ? [rawKeyHint("←→", "page")] : []),
          keyHint("tui.select.confirm", "confirm"),
          keyHint("tui.select.cancel", "cancel"),
        ];
        const rows = [
          theme.fg("accent", theme.bold(question(count))) +
            (isLong ? theme.fg("muted", `  line ${selected + 1} of ${lines.length}`) : ""),
          ...(isLong ? [theme.fg("muted", overview(listing))] : []),
          ...lines.slice(first, first + height()).map(row),
          ...detail(width),
          hints.join("  "),
        ];
        const fitted = rows.map((text) => ` ${truncateToWidth(text, width, "…")}`);
        return [...border.render(columns), ...fitted, ...border.render(columns)];
      },
      handleInput(key) {
        if (keys.matches(key, "tui.select.cancel")) return done(undefined);
        if (keys.matches(key, "tui.select.confirm")) {
          const picked = pathsOf(listing.optional.filter((file) => ticked.has(file)));
          const skipped = pathsOf(listing.files.filter((file) => !ticked.has(file)));
          return done(ticked.size > 0 ? { picked, skipped } : undefined);
        }
        const { file, group = [] } = lines[selected] ?? {};
        if (matchesKey(key, "space") && file) toggle([file]);
        if (matchesKey(key, "a")) toggle(group);
        if (keys.matches(key, "tui.select.up") || matchesKey(key, "k")) moveBy(-1);
        if (keys.matches(key, "tui.select.down") || matchesKey(key, "j")) moveBy(1);
        // Pi does not pass Page Up and Page Down on.
        if (matchesKey(key, "left")) moveBy(-height());
        if (matchesKey(key, "right")) moveBy(height());
        tui.requestRender();
      },
      invalidate() {},
    };
  });
}

function linesOf({ files, optional, left, notes }: FileListing): Line[] {
  const choices = (group: FileRow[]) =>
    group.map((file) => ({ text: fileLine(file), file, group }));
  const section = (text: string, lines: Line[]) =>
    lines.length > 0 ? [{ text, isHeading: true }, ...lines] : [];
  return [
    ...choices(files),
    ...section("Left unless you tick them:", choices(optional)),
    ...section(
      LEFT_ALONE,
      left.map((file) => ({ text: leftLine(file) })),
    ),
    ...section(
      "Notes:",
      notes.map((note) => ({ text: terminalSafe(note) })),
    ),
  ];
}

/** Says what lies below a long list. */
function overview({ files, optional, left }: FileListing): string {
  const parts = [`${files.length} ticked at first`];
  if (optional.length > 0) parts.push(`then ${optional.length} left unless you tick them`);
  if (left.length > 0) parts.push(`then ${left.length} left as they are`);
  return parts.join(", ");
}
