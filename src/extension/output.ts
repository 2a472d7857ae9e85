// All that the user sees, in each of Pi's modes: notices, cards, and our own faults. None of it
// reaches a model.
import { stripVTControlCharacters } from "node:util";
import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Text, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

export interface Card {
  title: string;
  rows: CardRow[];
}

export interface CardRow {
  /**
   * Rows with a label line up as a table, and `""` continues the row above. One without takes the
   * whole width.
   */
  label?: string;
  text: string;
  tone?: "success" | "warning" | "error" | "dim" | undefined;
}

export const GAP: CardRow = { text: "" };

/** With less room than this beside the labels, each label goes above its text. */
const MIN_TEXT_COLUMNS = 36;

/** Unicode's tag characters spell out text that a model reads and a person cannot see. */
export function withoutHiddenText(text: string): string {
  return text.replace(/[\u{e0000}-\u{e007f}]/gu, "");
}

/**
 * Removes escape sequences, control characters, direction overrides and hidden text. Line feeds and
 * tabs stay.
 */
export function terminalSafe(text: string): string {
  return stripVTControlCharacters(withoutHiddenText(text))
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** Like `terminalSafe`, with a single space for each run of white space. */
export function oneLine(text: string): string {
  return terminalSafe(text).replace(/\s+/g, " ").trim();
}

/** "1 file", "2 files". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Tells the user something: a notice, or a line on stderr where there is no UI. There, `"error"`
 * also makes Pi exit with 1, so keep it for a request that failed. Never throws.
 */
export function tell(
  ctx: ExtensionContext,
  message: string,
  level: "info" | "warning" | "error" = "info",
): void {
  const text = terminalSafe(message);
  try {
    if (ctx.hasUI) {
      ctx.ui.notify(text, level);
      return;
    }
  } catch {
    // The context of a replaced session throws on any use, and its screen is gone.
    return;
  }
  process.stderr.write(`pi-debrief: ${text}\n`);
  if (level === "error") process.exitCode = 1;
}

/**
 * Right after its hooks for a compaction or a session's start, the terminal UI draws the history
 * over all notices.
 */
export function afterRedraw(ctx: ExtensionContext, notify: () => void): void {
  if (ctx.mode === "tui") setTimeout(notify, 100);
  else notify();
}

/**
 * Wraps a hook or a command so that a fault becomes a notice, "`what` failed: ...". A command that
 * the user asked for passes `"error"`. The handler's synchronous part still runs at once.
 */
export function guarded<Input, Context extends ExtensionContext, Result>(
  what: string,
  handler: (input: Input, ctx: Context) => Result | Promise<Result>,
  level: "warning" | "error" = "warning",
): (input: Input, ctx: Context) => Promise<Result | undefined> {
  return async (input, ctx) => {
    try {
      return await handler(input, ctx);
    } catch (error) {
      tell(ctx, `${what} failed: ${messageOf(error)}`, level);
      return undefined;
    }
  };
}

/**
 * Registers a display-only card, stored as a custom entry of `type`, and returns the function that
 * shows one.
 */
export function registerCard<Data>(
  pi: ExtensionAPI,
  type: string,
  layout: (data: Data, isExpanded: boolean) => Card,
): (ctx: ExtensionContext, data: Data) => void {
  pi.registerEntryRenderer<Data>(type, ({ data }, { expanded }, theme) =>
    data ? drawCard(layout(data, expanded), theme) : undefined,
  );
  return (ctx, data) => {
    pi.appendEntry(type, data);
    // Only the terminal UI draws entries.
    if (ctx.mode !== "tui") tell(ctx, cardText(layout(data, true)));
  };
}

/** Draws a message of ours to the agent under a title, where Pi would show its raw type. */
export function registerMessageCard(pi: ExtensionAPI, type: string, title: string): void {
  pi.registerMessageRenderer(type, ({ content }, _options, theme) =>
    typeof content === "string" ? drawCard({ title, rows: [{ text: content }] }, theme) : undefined,
  );
}

/**
 * Keeps a card or a warning above the editor, until `undefined` takes it away. Outside the terminal
 * UI it is a notice. Never throws.
 */
export function pin(ctx: ExtensionContext, key: string, shown: Card | string | undefined): void {
  try {
    if (ctx.mode !== "tui") {
      if (shown) tell(ctx, typeof shown === "string" ? shown : cardText(shown), "warning");
    } else if (shown === undefined) {
      ctx.ui.setWidget(key, undefined);
    } else if (typeof shown === "string") {
      ctx.ui.setWidget(
        key,
        (_tui, theme) => new Text(theme.fg("warning", terminalSafe(shown)), 1, 0),
      );
    } else {
      ctx.ui.setWidget(key, (_tui, theme) => drawCard(shown, theme));
    }
  } catch {
    // The session was replaced, and its screen is gone.
  }
}

function cardText({ title, rows }: Card): string {
  const line = ({ label, text }: CardRow) => {
    const lead = label ? `${label}: ` : label === "" ? "  " : "";
    return `  ${lead}${text.replaceAll("\n", "\n    ")}`.trimEnd();
  };
  return [title, ...rows.map(line)].join("\n");
}

function drawCard(card: Card, theme: Theme): Component {
  const box = new Box(1, 1, (text) => theme.bg("customMessageBg", text));
  let drawn: { width: number; lines: string[] } | undefined;
  box.addChild({
    render(width) {
      if (drawn?.width !== width) drawn = { width, lines: cardLines(card, theme, width) };
      return drawn.lines;
    },
    invalidate() {
      drawn = undefined;
    },
  });
  return box;
}

function cardLines({ title, rows }: Card, theme: Theme, width: number): string[] {
  const wrap = (text: string, columns: number) =>
    wrapTextWithAnsi(terminalSafe(text).replaceAll("\t", "  "), Math.max(1, columns));
  const labelColumns = Math.max(0, ...rows.map(({ label = "" }) => visibleWidth(label))) + 2;
  const isStacked = width - labelColumns < MIN_TEXT_COLUMNS;

  const rowLines = ({ label, text, tone }: CardRow): string[] => {
    const indent = label === undefined ? 0 : isStacked ? 2 : labelColumns;
    const lines = wrap(text, width - indent).map((line) =>
      theme.fg(tone ?? "customMessageText", line),
    );
    const indented = lines.map((line) => " ".repeat(indent) + line);
    if (!label) return indented;
    if (isStacked)
      return [...wrap(label, width).map((line) => theme.fg("muted", line)), ...indented];
    return [
      theme.fg("muted", label) + " ".repeat(indent - visibleWidth(label)) + lines[0],
      ...indented.slice(1),
    ];
  };
  const heading = wrap(title, width).map((line) =>
    theme.fg("customMessageLabel", theme.bold(line)),
  );
  return [...heading, ...rows.flatMap(rowLines)];
}
