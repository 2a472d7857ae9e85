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
  verify,
} from "./library.cjs";
