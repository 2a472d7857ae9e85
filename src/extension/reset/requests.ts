// The user's own requests, which a reset can bring along.
import { parseSkillBlock, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { FRESH_START, latest, TEMPLATE, type UsedTemplate } from "./entries.ts";
import {
  addedTo,
  clip,
  codePoints,
  holdsRequests,
  OPENING,
  SEPARATOR,
  TEXT_LIMIT,
  textOf,
  type UserContent,
} from "./message.ts";

const CUT = "\n[… the rest of this message is left out …]";

type Part = Exclude<UserContent, string>[number];

/**
 * What the user asked for, oldest first: here, and in the earlier sessions of the chain. A skill or
 * a template is given as it was typed, or with its whole text.
 */
export function ownRequests(branch: SessionEntry[], form: "typed" | "whole" = "typed"): string[] {
  const texts = form === "typed" ? typedTexts(branch) : userContents(branch).map(textOf);
  const start = latest(branch, FRESH_START);
  const [first, ...later] = texts;
  let requests = texts;
  if (start && first === undefined) requests = [...start.requests, start.draft];
  if (start && first !== undefined) {
    // A user who deleted the requests, or the whole message, has moved on from them.
    const isKept = holdsRequests(start.message) ? holdsRequests(first) : first.includes(OPENING);
    const inherited = isKept ? start.requests : [];
    requests = [...inherited, addedTo(start.message, first), ...later];
  }
  return requests.filter((text) => text.trim());
}

/** The images that the user attached. An unattended child gets them along with the requests. */
export function ownImages(branch: SessionEntry[]): Part[] {
  return userContents(branch).flatMap((content) =>
    typeof content === "string" ? [] : content.filter((part) => part.type === "image"),
  );
}

/**
 * All the requests if they fit the limit; otherwise the first and the newest, with each gap marked.
 */
export function fitRequests(requests: string[]): string[] {
  const size = (texts: string[]) => codePoints(texts.join(SEPARATOR));
  const [first, ...middle] = requests;
  const last = middle.pop();
  if (first === undefined || size(requests) <= TEXT_LIMIT) return requests;
  if (last === undefined) return [clip(first, TEXT_LIMIT, CUT)];

  const gap = (count: number) =>
    count > 0 ? [`[… ${count} ${count > 1 ? "messages" : "message"} left out …]`] : [];
  const room = TEXT_LIMIT - size(["", ...gap(middle.length), ""]);
  const head = clip(first, Math.max(Math.floor(room / 2), room - codePoints(last)), CUT);
  const tail = clip(last, room - codePoints(head), CUT);
  const keeping = (from: number) => [head, ...gap(from), ...middle.slice(from), tail];
  let from = middle.length;
  while (from > 0 && size(keeping(from - 1)) <= TEXT_LIMIT) from--;
  return keeping(from);
}

function userContents(branch: SessionEntry[]): UserContent[] {
  return branch.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : [],
  );
}

function typedTexts(branch: SessionEntry[]): string[] {
  const texts: string[] = [];
  let template: UsedTemplate | undefined;
  for (const entry of branch) {
    template = latest([entry], TEMPLATE) ?? template;
    if (entry.type !== "message" || entry.message.role !== "user") continue;
    const text = textOf(entry.message.content);
    const skill = parseSkillBlock(text);
    if (skill) {
      const typed = `/skill:${skill.name} ${skill.userMessage ?? ""}`.trimEnd();
      texts.push(`${typed}\n(The skill is in ${skill.location})`);
    } else {
      texts.push(template ? `${template.typed}\n(The template is in ${template.path})` : text);
    }
    template = undefined;
  }
  return texts;
}
