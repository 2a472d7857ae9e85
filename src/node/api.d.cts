// The library's public interface. The result types are generated from the crate.
import type {
  Analysis,
  Packed,
  PackItem,
  ReviewResult,
  Scan,
  Transcript,
  Verification,
} from "./addon.cjs";

export type { Analysis, Packed, PackItem, ReviewResult, Scan, Transcript, Verification };

export interface AgentOption {
  /**
   * Whose folders to search when no path is given. `scan` then reads all of that agent's sessions,
   * and the other functions read its newest one for the current folder.
   */
  agent?: "pi" | "claude-code" | "codex" | "all" | undefined;
}

/** Which branch of a session to read. */
export interface ReadOptions extends AgentOption {
  /** The ref of the entry that the branch ends at. By default the file's last entry. */
  leaf?: string | undefined;
  /** Stops the work. The promise then rejects with the code `ABORTED`. */
  signal?: AbortSignal | undefined;
}

export interface TranscriptOptions extends ReadOptions {
  /** The budget, by the `byte-class` estimate. By default 40,000. */
  maxTokens?: number | undefined;
}

export interface ReviewOptions extends AgentOption {
  /** The model, as the server names it. */
  model: string;
  /**
   * The API that the server speaks. By default `openai`, which Ollama, llama.cpp, vLLM and
   * OpenRouter speak too.
   */
  api?: "openai" | "anthropic" | undefined;
  /**
   * It ends in `/v1` for `openai` only. By default `OPENAI_BASE_URL` or `ANTHROPIC_BASE_URL`, else
   * the vendor's.
   */
  baseUrl?: string | undefined;
  /** By default `OPENAI_API_KEY` or `ANTHROPIC_API_KEY`. An empty string sends no key. */
  apiKey?: string | undefined;
  /** The model's window in tokens. The session is packed to fit it. By default 128,000. */
  contextWindow?: number | undefined;
  /**
   * The limit on the reply, thinking included. By default 16,384, or a quarter of the window if
   * that is less.
   */
  maxOutputTokens?: number | undefined;
  /** How long to wait for the model, retries included. By default 600,000. */
  timeoutMs?: number | undefined;
  /** The report goes to `.agent-postmortem/reports/` under it. By default the current folder. */
  outDir?: string | undefined;
  /**
   * Stops the review. Before the request it rejects with the code `ABORTED`; after that the status
   * is `cancelled`.
   */
  signal?: AbortSignal | undefined;
}

export interface ScanOptions extends AgentOption {
  /**
   * Only sessions that were active since then: a `Date`, an ISO date or time, or an age such as
   * `12h`, `7d` or `2w`.
   */
  since?: Date | string | undefined;
  /** Stops the work. The promise then rejects with the code `ABORTED`. */
  signal?: AbortSignal | undefined;
}

export interface VerifyOptions extends AgentOption {
  /** A folder of the project. By default the current one. */
  cwd?: string | undefined;
  /** A session's file. By default the work tree's newest session, if it has one. */
  session?: string | undefined;
  /** Commands for the shell. By default the approved ones, the session's, or the manifests'. */
  checks?: readonly string[] | undefined;
  /** The revision from before the work. By default, where the session began. */
  base?: string | undefined;
  /** Also run the old tests on the new code, and the new tests on the old code. */
  prove?: boolean | undefined;
  /** Approve the commands for this project, now and later. */
  yes?: boolean | undefined;
  /** The limit for each run of a check. By default 600,000. */
  timeoutMs?: number | undefined;
  /** Ends the checks. The promise then rejects with the code `ABORTED`. */
  signal?: AbortSignal | undefined;
}

/**
 * Runs a project's checks, and tells new failures from those that were there before the work. It
 * runs only what `checks` names, what was approved before, or what `yes` accepts. Otherwise it
 * rejects with the code `NO_CONSENT`.
 */
export function verify(options?: VerifyOptions): Promise<Verification>;

/**
 * Reads a saved session, off the main thread, and gives its outcome, totals, failures, findings and
 * damaged lines. It calls no model and never writes to the file. It rejects with an `Error` that
 * has a stable `code`.
 */
export function analyze(file: string | undefined, options?: ReadOptions): Promise<Analysis>;

/**
 * Writes a saved session as redacted text for a model, within a budget. What the user wrote and
 * why things failed are kept first. It rejects as {@link analyze} does.
 */
export function transcript(
  file: string | undefined,
  options?: TranscriptOptions,
): Promise<Transcript>;

/**
 * Sends a saved session, redacted and packed, to a model, and saves its postmortem. It never
 * writes to the session. A model's failure is a result with a saved report. It rejects only before
 * anything is sent, with a stable `code`.
 */
export function review(file: string | undefined, options: ReviewOptions): Promise<ReviewResult>;

/**
 * Reads every `.jsonl` file in a folder and its subfolders, in parallel. It gives a row for each
 * session and the failures that recur across sessions. A file that cannot be read is listed, and
 * stops nothing.
 */
export function scan(sessionDir: string | undefined, options?: ScanOptions): Promise<Scan>;

/**
 * Estimates a text's tokens, erring high. `byte-class`, the default, is closer than half of the
 * UTF-8 bytes.
 */
export function estimateTokens(text: string, estimator?: "byte-class" | "bytes/2"): number;

/**
 * The text if it fits, or else its head and tail around a marker, within `maxTokens`. It splits no
 * grapheme.
 */
export function excerpt(text: string, maxTokens: number): string;

/**
 * Fits items, given oldest first, into one text of at most `maxTokens`. Long items share the space
 * as excerpts. If even short excerpts do not fit, the oldest items are left out.
 */
export function pack(items: readonly PackItem[], maxTokens: number): Packed;

/**
 * Strips terminal escapes, and replaces the secrets that it knows with `[REDACTED:<kind>]`. It is
 * best effort.
 */
export function redact(text: string): string;

/** The absolute path of the Pi extension, for `additionalExtensionPaths` in Pi's SDK. */
export const extensionPath: string;
