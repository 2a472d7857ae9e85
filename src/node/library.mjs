// The library, for `import`.
export {
  analyze,
  estimateTokens,
  excerpt,
  extensionPath,
  pack,
  redact,
  review,
  scan,
  transcript,
} from "./library.cjs";
