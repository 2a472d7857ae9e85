// Lists of changed files, as people and the fresh agent read them.
import type { FileLine, FileListing, LeftFile } from "../../node/addon.cjs";
import { counted, terminalSafe } from "../output.ts";
import type { Trail } from "./entries.ts";

const MOST_NAMED = 20;

/** A file's name can hold a line feed, or anything else. */
export function shownPath(path: string): string {
  return terminalSafe(path.replace(/[\n\r\t]/g, "?"));
}

/** "a.js  +12 -3", "b.js  +5, new" or "logo.png  deleted". */
export function fileLine({ path, status, lines }: FileLine): string {
  const [added, removed] = lines ?? [];
  const sizes = {
    created: lines ? `+${added}, new` : "new",
    deleted: lines ? `-${removed}, deleted` : "deleted",
    changed: added || removed ? `+${added} -${removed}` : "changed",
  };
  return `${shownPath(path)}  ${sizes[status]}`;
}

/** One indented line for each of the first `most`, then a count of the rest. */
export function indented(lines: string[], more = 0, most = MOST_NAMED): string[] {
  const rest = more + Math.max(0, lines.length - most);
  const shown = [...lines.slice(0, most), ...(rest > 0 ? [`and ${rest} more`] : [])];
  return shown.map((line) => `  ${line}`);
}

export function leftLines(heading: string, left: LeftFile[]): string[] {
  if (left.length === 0) return [];
  return [heading, ...indented(left.map(({ path, why }) => `${shownPath(path)}: ${why}`))];
}

/** What a list of changes cannot show, and so a revert cannot take out. */
export function caveats({ gaps }: Trail, { movedHead, lostSteps }: FileListing): string[] {
  const lines: string[] = [];
  if (gaps.length > 0) {
    lines.push(`Some tool calls have no snapshot (${gaps.join("; ")}). Their changes stay.`);
  }
  if (lostSteps > 0) {
    const lost = counted(lostSteps, "snapshot");
    lines.push(`${lost} expired or cannot be read. The changes recorded there stay.`);
  }
  if (movedHead) {
    lines.push("The agent made a commit or checked one out. Git's commits and branches stay.");
  }
  return lines;
}

/** For a trail with no steps. */
export function whyNoSteps({ off, gaps }: Trail): string {
  const why = off ?? gaps[0];
  return why
    ? `There are no snapshots, because ${why}.`
    : "Snapshots saw the agent change no file.";
}
