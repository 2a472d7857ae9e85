// How `/lessons` puts a list of lessons into words.
import { basename, relative } from "node:path";
import type { FixLesson, Lesson, Lessons } from "../../node/addon.cjs";
import { counted } from "../output.ts";

export const NOTHING_WRITTEN = "No lesson was added.";

const SKIPPED_SHOWN = 5;
const REPORTS_SHOWN = 3;

/** A lesson as it is offered, whether it is from reports or computed. */
export interface Choice {
  text: string;
  /** How many tasks or sessions speak for it. */
  support: number;
  isComputed: boolean;
  adoptedAs: Lesson["adoptedAs"];
  /** "2 tasks, adopted in AGENTS.md", and its effect if that is known. */
  status: string;
  /** Its newest reports, or the failure that it mends. */
  sources: string[];
}

export function title({ lessons, fixes, completedReports }: Lessons): string {
  const parts = [];
  if (fixes.length > 0) parts.push(`${counted(fixes.length, "lesson")} computed from sessions`);
  if (lessons.length > 0)
    parts.push(`${counted(lessons.length, "lesson")} from ${counted(completedReports, "report")}`);
  return parts.join(", and ");
}

export function choices({ lessons, fixes, project }: Lessons): Choice[] {
  const status = (support: string, { adoptedAs, effectSummary }: Lesson | FixLesson) =>
    support +
    (adoptedAs ? `, adopted in ${relative(project, adoptedAs.path)}` : "") +
    (effectSummary ? `. ${effectSummary}` : "");
  const computed = fixes.map((fix) => ({
    text: fix.text,
    support: fix.sessions,
    isComputed: true,
    adoptedAs: fix.adoptedAs,
    status: status(`computed, worked in ${fix.sessions} sessions`, fix),
    sources: [fix.summary],
  }));
  const reported = lessons.map((lesson) => ({
    text: lesson.text,
    support: lesson.tasks,
    isComputed: false,
    adoptedAs: lesson.adoptedAs,
    status: status(counted(lesson.tasks, "task"), lesson),
    sources: firstOf(lesson.reports, REPORTS_SHOWN, ({ path }) => basename(path)),
  }));
  return [...computed, ...reported];
}

export function skippedFiles({ skipped, project }: Lessons): string {
  return firstOf(
    skipped,
    SKIPPED_SHOWN,
    ({ path, reason }) => `Skipped ${relative(project, path)}: ${reason}.`,
  ).join("\n");
}

/** For a mode with no dialogs. */
export function listing(found: Lessons): string {
  const entries = choices(found).map(({ text, status, sources }, index) =>
    [`${index + 1}. ${text}`, status, ...sources].join("\n   "),
  );
  return [title(found), ...entries, "To adopt one, run /lessons in interactive Pi."].join("\n");
}

function firstOf<Item>(items: Item[], limit: number, line: (item: Item) => string): string[] {
  const rest =
    items.length > limit
      ? [`…and ${items.length - limit} more, which \`pi-debrief lessons --json\` lists`]
      : [];
  return [...items.slice(0, limit).map(line), ...rest];
}
