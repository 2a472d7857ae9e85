// Lists of changed files, as people read them.
import type { FileListing, FileRow, LeftFile } from "../../node/addon.cjs";
import { terminalSafe } from "../output.ts";
import type { Trail } from "./entries.ts";

export const LEFT_ALONE = "Left as they are:";

/** A file's name can hold a line feed, or anything else. */
export function shownPath(path: string): string {
  return terminalSafe(path.replace(/[\n\r\t]/g, "?"));
}

/** "a.js  +12 -3", or "b.js  +5, new: it changed during `make`". */
export function fileLine({ path, size, why }: FileRow): string {
  return shownPath(`${path}  ${size}${why ? `: ${why}` : ""}`);
}

export function leftLine({ path, why }: LeftFile): string {
  return shownPath(`${path}: ${why}`);
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Nothing, if there are no lines. */
export function under(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...indented(lines)] : [];
}

/** All that an undo leaves, and why. */
export function leftLines({ optional, left, notes }: FileListing): string[] {
  return [
    ...under("Left unless you name them:", optional.map(fileLine)),
    ...under(LEFT_ALONE, left.map(leftLine)),
    ...notes,
  ];
}

/** For a trail with no steps. */
export function whyNoSteps({ off, gaps }: Trail): string {
  const why = off ?? gaps[0];
  return why
    ? `There are no snapshots, because ${why}.`
    : "Snapshots saw the agent change no file.";
}
