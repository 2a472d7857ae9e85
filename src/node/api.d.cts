// The library's public interface. The result types are generated from the crate.
import type { Analysis, Packed, PackItem, Transcript } from "./addon.cjs";

export type { Analysis, Packed, PackItem, Transcript };

/** Which branch of a session to read. */
export interface ReadOptions {
  /** The ref of the entry that the branch ends at. By default the file's last entry. */
  leaf?: string | undefined;
  /** Stops the work. The promise then rejects with the code `ABORTED`. */
  signal?: AbortSignal | undefined;
}

export interface TranscriptOptions extends ReadOptions {
  /** The budget, by the `byte-class` estimate. By default 40,000. */
  maxTokens?: number | undefined;
}

/**
 * Reads a saved Pi session, off the main thread, and gives its totals, failures, findings and damaged lines.
 * It calls no model and never writes to the file. It rejects with an `Error` that has a stable `code`.
 */
export function analyze(file: string, options?: ReadOptions): Promise<Analysis>;

/**
 * Writes a saved Pi session as redacted text for a model, within a budget. What the user wrote and why things
 * failed are kept first. It rejects as {@link analyze} does.
 */
export function transcript(file: string, options?: TranscriptOptions): Promise<Transcript>;

/** Estimates a text's tokens, erring high. `byte-class`, the default, is closer than half of the UTF-8 bytes. */
export function estimateTokens(text: string, estimator?: "byte-class" | "bytes/2"): number;

/** The text if it fits, or else its head and tail around a marker, within `maxTokens`. It splits no grapheme. */
export function excerpt(text: string, maxTokens: number): string;

/**
 * Fits items, given oldest first, into one text of at most `maxTokens`. Long items share the space as excerpts.
 * If even short excerpts do not fit, the oldest items are left out.
 */
export function pack(items: readonly PackItem[], maxTokens: number): Packed;

/** Strips terminal escapes, and replaces the secrets that it knows with `[REDACTED:<kind>]`. It is best effort. */
export function redact(text: string): string;

/** The absolute path of the Pi extension, for `additionalExtensionPaths` in Pi's SDK. */
export const extensionPath: string;
