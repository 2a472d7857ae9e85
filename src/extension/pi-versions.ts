// What differs between the supported versions of Pi, 0.85.1 and later. The types are those of the
// newest.
import type {
  Api,
  AssistantMessage,
  Context,
  Model,
  SimpleStreamOptions,
} from "@earendil-works/pi-ai";
import type {
  ContextEvent,
  ExtensionAPI,
  ExtensionContext,
  ModelRegistry,
} from "@earendil-works/pi-coding-agent";
import { VERSION } from "@earendil-works/pi-coding-agent";

export type RequestMessages = ContextEvent["messages"];

const [MAJOR = 0, MINOR = 0] = VERSION.split(".").map(Number);
const isAtLeast = (major: number, minor: number) =>
  MAJOR > major || (MAJOR === major && MINOR >= minor);

/**
 * Makes one request outside the conversation, with the provider and the credentials that Pi itself
 * would use.
 */
export async function requestOnce(
  registry: ModelRegistry,
  model: Model<Api>,
  context: Context,
  options: SimpleStreamOptions,
): Promise<AssistantMessage> {
  if (isAtLeast(0, 86)) return registry.streamSimple(model, context, options).result();

  // Not `registry.complete`, which drops the thinking level.
  const auth = await registry.getApiKeyAndHeaders(model);
  if (!auth.ok) throw new Error(auth.error);
  const provider = registry.getProvider(model.provider);
  if (!provider) throw new Error(`Pi has no provider "${model.provider}"`);
  const { apiKey, env, baseUrl = model.baseUrl } = auth;
  const headers = {
    ...sessionHeaders(model.provider, baseUrl, options.sessionId),
    ...auth.headers,
  };
  // Before 0.86 a provider takes the plain context.
  const plain = context as Parameters<typeof provider.streamSimple>[1];
  return provider
    .streamSimple({ ...model, baseUrl }, plain, { ...options, apiKey, headers, env })
    .result();
}

/** OpenCode refuses a request without these. Pi 0.85 adds them only to its own requests. */
function sessionHeaders(provider: string, baseUrl: string, sessionId: string | undefined) {
  const isOpenCode =
    /^opencode(-go)?$/.test(provider) || URL.parse(baseUrl)?.hostname === "opencode.ai";
  if (!sessionId || !isOpenCode) return undefined;
  return { "x-opencode-session": sessionId, "x-opencode-client": "pi" };
}

/**
 * The names that a file tool may take `path` to mean, in the order that it tries them. Pi does not
 * export its own function.
 */
export function spellingsOf(path: string): string[] {
  const plainSpaces = path.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ");
  if (!isAtLeast(1, 11)) return [plainSpaces.replace(/^@/, "")];
  // The rest are how macOS names screenshots.
  return [path, plainSpaces].flatMap((name) => [
    name,
    name.replace(/ (?=[AP]M\.)/gi, "\u202f"),
    name.normalize("NFD"),
    name.replaceAll("'", "\u2019"),
    name.normalize("NFD").replaceAll("'", "\u2019"),
  ]);
}

/** Adds a request's cost to the session's totals, which Pi can do from 1.8 on. */
export function addToTotals(
  pi: ExtensionAPI,
  kind: string,
  { provider, model, usage }: AssistantMessage,
): void {
  if (isAtLeast(1, 8) && usage.totalTokens > 0) pi.appendUsage({ kind, provider, model, usage });
}

/**
 * Lets `edit` replace the messages of each request of the conversation. From 0.87 on, an edit in
 * `context` makes Pi merge the system messages, which changes the prefix that the provider has
 * cached.
 */
export function editRequests(
  pi: ExtensionAPI,
  edit: (messages: RequestMessages, ctx: ExtensionContext) => RequestMessages | undefined,
): void {
  const handler = (event: { messages: RequestMessages }, ctx: ExtensionContext) => ({
    messages: edit(event.messages, ctx),
  });
  if (isAtLeast(0, 87)) pi.on("context_with_system", handler);
  else pi.on("context", handler);
}
