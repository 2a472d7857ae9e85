// Lets the user pick a lesson. Pi's own selector wraps long options into one another, and in 0.85
// cannot scroll.
import {
  DynamicBorder,
  type ExtensionContext,
  keyHint,
  rawKeyHint,
} from "@earendil-works/pi-coding-agent";
import { matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Lessons } from "../../node/addon.cjs";
import { terminalSafe } from "../output.ts";
import { type Choice, choices, title } from "./wording.ts";

const ROWS = 7;
const TEXT_ROWS = 4;

export async function pick(
  ctx: ExtensionContext,
  found: Lessons,
  signal: AbortSignal,
): Promise<Choice | undefined> {
  if (ctx.mode === "tui") return pickInTerminal(ctx, found, signal);
  const lessons = choices(found);
  const options = lessons.map((lesson, index) =>
    terminalSafe(`${index + 1}. ${lesson.text} (${lesson.status})`),
  );
  const picked = await ctx.ui.select(title(found), options, { signal });
  return picked === undefined ? undefined : lessons[options.indexOf(picked)];
}

/** A row for each lesson, and below them the selected one with where it came from. */
function pickInTerminal(
  ctx: ExtensionContext,
  found: Lessons,
  signal: AbortSignal,
): Promise<Choice | undefined> {
  const lessons = choices(found);
  return ctx.ui.custom<Choice | undefined>((tui, theme, keys, done) => {
    let selected = Math.max(
      0,
      lessons.findIndex(({ adoptedAs }) => !adoptedAs),
    );
    const cancel = () => done(undefined);
    signal.addEventListener("abort", cancel);
    const border = new DynamicBorder((line) => theme.fg("border", line));
    const digits = lessons.reduce((most, { support }) => Math.max(most, `${support}`.length), 1);

    const row = (lesson: Choice, isSelected: boolean, width: number): string => {
      const support = String(lesson.support).padStart(digits);
      const lead = `${isSelected ? "→" : " "} ${support}× ${lesson.adoptedAs ? "✓" : " "} `;
      return theme.fg(
        isSelected ? "accent" : lesson.adoptedAs ? "dim" : "text",
        truncateToWidth(lead + (lesson.isComputed ? "(computed) " : "") + lesson.text, width, "…"),
      );
    };
    const details = (lesson: Choice, width: number): string[] => {
      const text = wrapTextWithAnsi(lesson.text, width);
      const shown =
        text.length > TEXT_ROWS
          ? [...text.slice(0, TEXT_ROWS - 1), text.slice(TEXT_ROWS - 1).join(" ")]
          : text;
      const about = [lesson.status, ...lesson.sources].flatMap((line, index) => {
        const safe = terminalSafe(line).replace(/\s/g, " ");
        // A report's name is cut to one line, and a sentence is not.
        return index === 0 || lesson.isComputed ? wrapTextWithAnsi(safe, width) : [safe];
      });
      return [...shown, ...about.map((line) => theme.fg("muted", line))];
    };

    return {
      render(columns) {
        const width = Math.max(1, columns - 2);
        const first = Math.max(0, Math.min(selected - Math.floor(ROWS / 2), lessons.length - ROWS));
        const lesson = lessons[selected];
        const position =
          lessons.length > ROWS ? theme.fg("muted", ` (${selected + 1}/${lessons.length})`) : "";
        const lines = [
          theme.fg("accent", theme.bold(title(found))) + position,
          "",
          ...lessons.slice(first, first + ROWS).map((each) => row(each, each === lesson, width)),
          "",
          ...(lesson ? details(lesson, width) : []),
          "",
          [
            rawKeyHint("↑↓", "navigate"),
            ...(lessons.length > ROWS ? [rawKeyHint("←→", "page")] : []),
            keyHint("tui.select.confirm", "select"),
            keyHint("tui.select.cancel", "cancel"),
          ].join("  "),
        ];
        const fitted = lines.map((line) => ` ${truncateToWidth(line, width, "…")}`);
        return [...border.render(columns), ...fitted, ...border.render(columns)];
      },
      handleInput(data) {
        if (keys.matches(data, "tui.select.confirm")) return done(lessons[selected]);
        if (keys.matches(data, "tui.select.cancel")) return cancel();
        if (keys.matches(data, "tui.select.up") || data === "k") selected -= 1;
        if (keys.matches(data, "tui.select.down") || data === "j") selected += 1;
        // Pi 1.10 does not pass Page Up and Page Down on.
        if (matchesKey(data, "left")) selected -= ROWS;
        if (matchesKey(data, "right")) selected += ROWS;
        selected = Math.max(0, Math.min(selected, lessons.length - 1));
        tui.requestRender();
      },
      invalidate() {},
      dispose: () => signal.removeEventListener("abort", cancel),
    };
  });
}
