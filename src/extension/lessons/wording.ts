// How `/lessons` puts a list of lessons into words.
import { basename, relative } from "node:path";
import type { FixLesson, Lesson, Lessons, RuleLesson } from "../../node/addon.cjs";
import { counted } from "../output.ts";

export const NOTHING_WRITTEN = "No lesson was added.";

const SKIPPED_SHOWN = 5;
const REPORTS_SHOWN = 3;

/** A lesson as it is offered, wherever it came from. */
export interface Choice {
  text: string;
  /** How many tasks or sessions speak for it. */
  support: number;
  isComputed: boolean;
  adoptedAs: Lesson["adoptedAs"];
  /** "2 tasks, adopted in AGENTS.md", and its effect if that is known. */
  status: string;
  /** Its newest reports, the user's own words, or the failure that it mends. */
  sources: string[];
}

export function title({ lessons, fixes, rules, completedReports }: Lessons): string {
  const parts = [];
  if (fixes.length > 0) parts.push(`${counted(fixes.length, "lesson")} computed from sessions`);
  if (rules.length > 0) parts.push(`${counted(rules.length, "rule")} that you keep stating`);
  if (lessons.length > 0)
    parts.push(`${counted(lessons.length, "lesson")} from ${counted(completedReports, "report")}`);
  return parts.join(", and ");
}

export function choices({ lessons, fixes, rules, project }: Lessons): Choice[] {
  const status = (support: string, { adoptedAs, effectSummary }: Lesson | FixLesson | RuleLesson) =>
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
  const stated = rules.map((rule) => ({
    text: rule.text,
    support: rule.sessions,
    isComputed: false,
    adoptedAs: rule.adoptedAs,
    status: status(`you said so in ${rule.sessions} sessions`, rule),
    sources: firstOf(rule.citations, REPORTS_SHOWN, ({ quote }) => `"${quote}"`),
  }));
  const reported = lessons.map((lesson) => ({
    text: lesson.text,
    support: lesson.tasks,
    isComputed: false,
    adoptedAs: lesson.adoptedAs,
    status: status(counted(lesson.tasks, "task"), lesson),
    sources: firstOf(lesson.reports, REPORTS_SHOWN, ({ path }) => basename(path)),
  }));
  return [...computed, ...stated, ...reported];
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
