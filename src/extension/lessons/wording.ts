// How `/lessons` puts a list of lessons into words.
import { basename, relative } from "node:path";
import type { Lesson, Lessons } from "../../node/addon.cjs";
import { counted } from "../output.ts";

export const NOTHING_WRITTEN = "No lesson was added.";

const SKIPPED_SHOWN = 5;
const REPORTS_SHOWN = 3;

export function title({ lessons, completedReports }: Lessons): string {
  return `${counted(lessons.length, "lesson")} from ${counted(completedReports, "report")}`;
}

/** "2 tasks, adopted in AGENTS.md". */
export function status({ tasks, adoptedAs }: Lesson, project: string): string {
  return (
    counted(tasks, "task") + (adoptedAs ? `, adopted in ${relative(project, adoptedAs.path)}` : "")
  );
}

/** The names of a lesson's newest reports. */
export function reportNames({ reports }: Lesson): string[] {
  return firstOf(reports, REPORTS_SHOWN, ({ path }) => basename(path));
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
  const entries = found.lessons.map((lesson, index) =>
    [`${index + 1}. ${lesson.text}`, status(lesson, found.project), ...reportNames(lesson)].join(
      "\n   ",
    ),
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
