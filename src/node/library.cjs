// The library: each export checks its arguments and calls the addon. api.d.cts documents them.
const { join } = require("node:path");
const {
  array,
  boolean,
  date,
  limit,
  object,
  optional,
  path,
  signal,
  string,
  tokens,
} = require("./arguments.cjs");
const { cancellable } = require("./cancellable.cjs");
const { loadAddon } = require("./load.cjs");

/** @typedef {typeof import("./api.cjs")} Api */

/**
 * With an agent, the file may be left out.
 * @param {string} name
 * @param {string | undefined} value
 * @param {{ agent?: string | undefined }} options
 */
function pathOrAgent(name, value, options) {
  const agent = optional(string, "agent", object("options", options).agent);
  return { file: agent && value === undefined ? value : path(name, value), agent };
}

/**
 * @template Result
 * @param {string | undefined} file
 * @param {import("./api.cjs").ReadOptions} options
 * @param {(session: import("./addon.cjs").SessionInput, cancel: import("./addon.cjs").Cancellation)
 * => Promise<Result>} job
 */
function read(file, options, job) {
  const session = {
    ...pathOrAgent("file", file, options),
    leaf: optional(string, "leaf", options.leaf),
  };
  return cancellable(optional(signal, "signal", options.signal), (cancel) => job(session, cancel));
}

/** @type {Api["analyze"]} */
exports.analyze = async (file, options = {}) => read(file, options, loadAddon().analyze);

/** @type {Api["transcript"]} */
exports.transcript = async (file, options = {}) =>
  read(file, options, (session, cancel) =>
    loadAddon().transcript(session, optional(tokens, "maxTokens", options.maxTokens), cancel),
  );

/** @type {Api["review"]} */
exports.review = async (file, options) => {
  const checked = {
    model: string("model", object("options", options).model),
    api: optional(string, "api", options.api),
    baseUrl: optional(string, "baseUrl", options.baseUrl),
    apiKey: optional(string, "apiKey", options.apiKey),
    contextWindow: optional(limit, "contextWindow", options.contextWindow),
    maxOutputTokens: optional(limit, "maxOutputTokens", options.maxOutputTokens),
    timeoutMs: optional(limit, "timeoutMs", options.timeoutMs),
    outDir: optional(path, "outDir", options.outDir),
  };
  const variables = Object.fromEntries(
    Object.entries(process.env).map(([name, value]) => [name, `${value ?? ""}`]),
  );
  return cancellable(optional(signal, "signal", options.signal), (cancel) =>
    loadAddon().reviewFile(pathOrAgent("file", file, options), checked, variables, cancel),
  );
};

/** @type {Api["scan"]} */
exports.scan = async (sessionDir, options = {}) => {
  const { file, agent } = pathOrAgent("sessionDir", sessionDir, options);
  const since = optional(date, "since", object("options", options).since);
  return cancellable(optional(signal, "signal", options.signal), (cancel) =>
    loadAddon().scan(file, agent, typeof since === "object" ? since.toISOString() : since, cancel),
  );
};

/** @type {Api["verify"]} */
exports.verify = async (options = {}) => {
  const session = {
    file: optional(path, "session", object("options", options).session),
    agent: optional(string, "agent", options.agent),
  };
  const checks = optional(array, "checks", options.checks) ?? [];
  const request = {
    cwd: optional(path, "cwd", options.cwd) ?? ".",
    checks: Array.from(checks, (check, index) => string(`checks[${index}]`, check)),
    base: optional(path, "base", options.base),
    prove: optional(boolean, "prove", options.prove) ?? false,
    timeoutMs: optional(limit, "timeoutMs", options.timeoutMs),
  };
  const yes = optional(boolean, "yes", options.yes) ?? false;
  return cancellable(optional(signal, "signal", options.signal), (cancel) =>
    loadAddon().verify(session, request, yes, cancel),
  );
};

/** @type {Api["estimateTokens"]} */
exports.estimateTokens = (text, estimator) =>
  loadAddon().estimateTokens(string("text", text), optional(string, "estimator", estimator));

/** @type {Api["excerpt"]} */
exports.excerpt = (text, maxTokens) =>
  loadAddon().excerpt(string("text", text), tokens("maxTokens", maxTokens));

/** @type {Api["pack"]} */
exports.pack = (items, maxTokens) => {
  const checked = Array.from(array("items", items), (item, index) => {
    const { id, text } = object(`items[${index}]`, item);
    return { id: string(`items[${index}].id`, id), text: string(`items[${index}].text`, text) };
  });
  return loadAddon().pack(checked, tokens("maxTokens", maxTokens));
};

/** @type {Api["redact"]} */
exports.redact = (text) => loadAddon().redact(string("text", text));

exports.extensionPath = join(__dirname, "..", "..", "index.ts");
