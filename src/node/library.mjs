// The library, for `import`.
export { analyze, estimateTokens, excerpt, extensionPath, pack, redact, transcript } from "./library.cjs";
