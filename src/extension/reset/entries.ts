// What a reset stores in sessions, and how it is read back. Custom entries never reach a model.
import type { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";

/** In both sessions. The parent's copy follows `parent_leaf_id`. */
export interface ResetRecord {
  schema_version: typeof SCHEMA;
  reset_id: string;
  trigger: "tool" | "command";
  reason: string;
  handoff: string;
  /** Null when the parent is not on disk. */
  parent_session_file: string | null;
  parent_leaf_id: string | null;
}

/** In the child only. Pi saves no editor text, so this is what offers the message again. */
export interface FreshStart {
  message: string;
  /** What the user had queued or typed. */
  draft: string;
  /**
   * The user's own requests so far, for later resets in the chain. The message need not hold them.
   */
  requests: string[];
  /** How many resets in a row, this one included, went on with nobody watching. */
  unattended_resets: number;
}

/**
 * In the child only. Pi restores neither the model nor the level of a session that has no messages.
 */
export interface ModelChoice {
  provider: string;
  id: string;
  thinking_level: ReturnType<ExtensionAPI["getThinkingLevel"]>;
}

/** Comes just before the user message that the template expanded to. */
export interface UsedTemplate {
  typed: string;
  path: string;
}

export interface ResetCard {
  /** The opening of the first one. Absent if there is none, and in cards that 0.1.0 stored. */
  request?: string;
  reason: string;
  /** Only its opening. */
  handoff: string;
  can_undo: boolean;
  /** The abandoned attempt as its session records it, or why that could not be read. */
  attempt: Attempt | { unavailable: string };
  /** What snapshots saw the attempts change, or why there are none. */
  snapshots?: CardFiles | { off: string };
}

export interface CardFiles {
  /** Each is a path with its count of lines. */
  lines: string[];
  more: number;
  can_revert: boolean;
}

export interface Attempt {
  /** Of the whole task. Absent in cards that 0.1.0 stored. */
  outcome?: { status: string; summary: string };
  changed_files: string[];
  last_check: {
    command: string;
    passed: boolean;
    /** It neither passed nor failed, as far as the session shows. */
    is_unknown?: boolean;
    cause: string | null;
    edits_after: number;
  } | null;
  missing_paths: string[];
  cost: number;
  recurring_failures: string[];
}

export const SCHEMA = "reset-context-v1";
export const TOOL = "reset_context";

export const RECORD = "reset-context";
export const FRESH_START = "debrief-fresh-start";
export const MODEL_CHOICE = "debrief-reset-model";
export const CARD = "debrief-reset-card";
export const TEMPLATE = "debrief-template";
export const UNDONE = "debrief-reset-undone";

interface Stored {
  [RECORD]: ResetRecord;
  [FRESH_START]: FreshStart;
  [MODEL_CHOICE]: ModelChoice;
  [CARD]: ResetCard;
  [TEMPLATE]: UsedTemplate;
}

/** The data of the newest entry of one type. */
export function latest<Type extends keyof Stored>(
  branch: SessionEntry[],
  type: Type,
): Stored[Type] | undefined {
  const found = branch.findLast((entry) => isCustom(entry, type));
  return found?.type === "custom" ? (found.data as Stored[Type]) : undefined;
}

/** The record of the reset that made this session. Later ones are resets away from it. */
export function originOf(branch: SessionEntry[]): ResetRecord | undefined {
  const start = branch.findIndex((entry) => isCustom(entry, FRESH_START));
  return start < 0 ? undefined : latest(branch.slice(0, start), RECORD);
}

/** Why a record cannot be used, if a later version wrote it. Its other fields may mean anything. */
export function whyNewer({ schema_version }: ResetRecord): string | undefined {
  if (schema_version === SCHEMA) return undefined;
  const versions = `the reset is stored as ${schema_version}, and this version reads ${SCHEMA}`;
  return `${versions}. Update pi-debrief.`;
}

/** The fresh start of a child in which nothing has been sent yet. */
export function unsentStart(branch: SessionEntry[]): FreshStart | undefined {
  return branch.some(isUserMessage) ? undefined : latest(branch, FRESH_START);
}

/**
 * The handoff of a reset that nothing has followed: its switch did not happen, or its message was
 * never sent.
 */
export function unusedHandoff(branch: SessionEntry[]): string | undefined {
  const since = branch.slice(
    branch.findLastIndex((entry) => isUserMessage(entry) || isCustom(entry, UNDONE)) + 1,
  );
  const record = latest(since, RECORD);
  if (record) return whyNewer(record) ? undefined : record.handoff;
  // If Pi was killed or the disk was full, only the tool's result has it.
  return since.map(acceptedHandoff).findLast((handoff) => handoff !== undefined);
}

/** The last reset away from this session, unless it was undone, and the entries from it on. */
export function standingReset(branch: SessionEntry[]): [ResetRecord, SessionEntry[]] | undefined {
  const at = branch.findLastIndex((entry) => isCustom(entry, RECORD) || isCustom(entry, UNDONE));
  const since = branch.slice(at);
  const record = latest(since, RECORD);
  return record && record !== originOf(branch) ? [record, since] : undefined;
}

/** The branch up to the tool's reset. Pi may write queued messages after it, unanswered. */
export function untilToolReset(branch: SessionEntry[]): SessionEntry[] {
  return branch.slice(0, branch.findLastIndex((entry) => acceptedHandoff(entry) !== undefined) + 1);
}

function acceptedHandoff(entry: SessionEntry): string | undefined {
  if (
    entry.type !== "message" ||
    entry.message.role !== "toolResult" ||
    entry.message.toolName !== TOOL
  )
    return;
  return (entry.message.details as { handoff?: string } | undefined)?.handoff;
}

function isCustom(entry: SessionEntry, type: string): boolean {
  return entry.type === "custom" && entry.customType === type;
}

export function isUserMessage(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role === "user";
}
