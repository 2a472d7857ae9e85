// What snapshots store in a session: which steps there are, and which files each changed. The
// files' content is in the snapshot store.
import type { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { FileLine } from "../../node/addon.cjs";
import { isEditTool, mayChangeFiles } from "./tools.ts";

/** A revert takes out the attempts that resets abandoned, and a restore takes it back. */
export type UndoKind = "undo" | "redo" | "revert" | "restore";

export interface Changes {
  /**
   * The last two are a child's revert and its agent's changes, which are still in the files after
   * the reset was undone.
   */
  by: "agent" | UndoKind | "kept-revert" | "child";
  steps: string[];
  calls?: string[];
  files?: FileLine[];
  /** How many more files the calls changed. */
  more?: number;
  /** Why the calls have no snapshot. */
  gap?: string;
  /** An undo has two entries. The second names the first's step here, and has the rest. */
  finishes?: string;
  /** The files that it has changed. */
  paths?: string[];
  /** By step of the agent's: the files whose changes it took out or brought back. */
  edits?: Record<string, string[]>;
}

/** All that snapshots know of a task. A child starts with that of its parent. */
export interface Trail {
  steps: string[];
  /** The reasons why some calls have no snapshot. */
  gaps: string[];
  /** Why there are no snapshots at all. */
  off?: string;
}

export const INHERITED = "debrief-inherited-steps";
const CHANGES = "debrief-changes";
const SCHEMA = "debrief-changes-v1";
const WERE_OFF = "snapshots were off";

export function appendChanges(pi: ExtensionAPI, changes: Changes): void {
  pi.appendEntry(CHANGES, { schema_version: SCHEMA, ...changes });
}

/** Give it all of a session's entries: the files hold what every branch did. */
export function changesIn(entries: SessionEntry[]): Changes[] {
  const stored = dataOf<Changes & { schema_version: string }>(entries, CHANGES);
  if (stored.some(({ schema_version }) => schema_version !== SCHEMA)) {
    throw new Error("a newer version recorded this session's changes. Update pi-debrief.");
  }
  return stored;
}

/** The trail of the attempts that resets abandoned before this session. */
export function inheritedTrail(entries: SessionEntry[]): Trail {
  return dataOf<Trail>(entries, INHERITED)[0] ?? { steps: [], gaps: [] };
}

/** This session's reverts and restores. */
export function revertSteps(entries: SessionEntry[]): string[] {
  return changesIn(entries)
    .filter(isRevertOrRestore)
    .flatMap(({ steps }) => steps);
}

/** The files that this session has taken changes out of in these ways, and not brought back. */
export function revertedPaths(
  entries: SessionEntry[],
  kinds: Changes["by"][] = ["revert"],
): string[] {
  const reverted = new Set<string>();
  for (const { by, paths = [] } of changesIn(entries)) {
    for (const path of paths) {
      if (kinds.includes(by)) reverted.add(path);
      if (by === "restore" || by === "redo") reverted.delete(path);
    }
  }
  return [...reverted];
}

/** The first step after each of the user's messages. */
export function requestStarts(entries: SessionEntry[]): string[] {
  const starts: string[] = [];
  let isNewRequest = true;
  for (const entry of entries) {
    isNewRequest ||= entry.type === "message" && entry.message.role === "user";
    const [step] = dataOf<Changes>([entry], CHANGES)[0]?.steps ?? [];
    if (!step || !isNewRequest) continue;
    starts.push(step);
    isNewRequest = false;
  }
  return starts;
}

export function wholeTrail(entries: SessionEntry[]): Trail {
  const inherited = inheritedTrail(entries);
  const own = changesIn(entries).filter((changes) => !isRevertOrRestore(changes));
  return {
    ...inherited,
    // A revert takes out inherited steps only, so this session's own come after it.
    steps: [...inherited.steps, ...revertSteps(entries), ...own.flatMap(({ steps }) => steps)],
    gaps: [...new Set([...inherited.gaps, ...gapsIn(entries)])],
  };
}

/** What was changed in this session, with the edits that have no snapshot. */
export function ownChanges(entries: SessionEntry[]): Changes[] {
  const own = changesIn(entries).filter(({ by }) =>
    ["agent", "child", "undo", "redo"].includes(by),
  );
  const recorded = new Set(own.flatMap(({ calls = [], gap }) => (gap ? [] : calls)));
  const paths = new Map<string, unknown>();
  for (const entry of entries) {
    if (entry.type !== "message") continue;
    const { message } = entry;
    if (message.role === "assistant") {
      for (const part of message.content) {
        if (part.type === "toolCall") paths.set(part.id, part.arguments.path);
      }
    } else if (message.role === "toolResult" && isEditTool(message.toolName) && !message.isError) {
      const path = paths.get(message.toolCallId);
      if (typeof path !== "string" || recorded.has(message.toolCallId)) continue;
      const files = [{ path, status: "changed" as const }];
      own.push({ by: "agent", steps: [], calls: [message.toolCallId], files, gap: WERE_OFF });
    }
  }
  return own;
}

function isRevertOrRestore({ by }: Changes): boolean {
  return by === "revert" || by === "restore";
}

function gapsIn(entries: SessionEntry[]): string[] {
  const gapOfCall = new Map<string, string | undefined>();
  for (const entry of entries) {
    if (entry.type !== "message") continue;
    const { message } = entry;
    if (message.role === "assistant" && message.stopReason === "toolUse") {
      for (const part of message.content) {
        if (part.type !== "toolCall" || !mayChangeFiles(part.name)) continue;
        gapOfCall.set(part.id, "Pi stopped during the call");
      }
    } else if (message.role === "toolResult") {
      const hasEdited = isEditTool(message.toolName) && !message.isError;
      gapOfCall.set(message.toolCallId, hasEdited ? WERE_OFF : undefined);
    }
  }
  for (const { calls = [], gap } of changesIn(entries)) {
    for (const call of calls) gapOfCall.set(call, gap);
  }
  return [...gapOfCall.values()].filter((gap) => gap !== undefined);
}

function dataOf<Data>(entries: SessionEntry[], type: string): Data[] {
  const found: Data[] = [];
  for (const entry of entries) {
    if (entry.type === "custom" && entry.customType === type) found.push(entry.data as Data);
  }
  return found;
}
