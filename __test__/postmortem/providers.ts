// Providers as other extensions register them, each with a stream function of its own.
import { createAssistantMessageEventStream, createProvider } from "@earendil-works/pi-ai";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const SERVICE = { api: "probe-api", baseUrl: "http://127.0.0.1" };
const MODEL = {
  reasoning: false,
  input: ["text"],
  contextWindow: 50_000,
  maxTokens: 4000,
  cost: NO_COST,
};
const model = (id) => ({ id, name: id, ...MODEL });

/**
 * Answers with the options that it was given, at a cost that it fails to compute. "deaf" ignores
 * even an abort.
 */
function streamSimple(
  { api, provider, id },
  _context,
  { apiKey = "none", cacheRetention, maxRetries },
) {
  const stream = createAssistantMessageEventStream();
  if (id === "deaf") return stream;
  const message = {
    role: "assistant",
    content: [
      {
        type: "text",
        text: `Signed in with ${apiKey}, cache ${cacheRetention}, ${maxRetries} retries.`,
      },
    ],
    api,
    provider,
    model: id,
    usage: { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: Number.NaN } },
    stopReason: "stop",
    timestamp: Date.now(),
  };
  stream.push({ type: "done", reason: "stop", message });
  return stream;
}

export function registerProviders(pi) {
  pi.registerProvider("probe", {
    ...SERVICE,
    apiKey: "plain",
    models: ["own", "deaf"].map(model),
    streamSimple,
  });

  const oauth = {
    name: "Probe",
    login: () => Promise.reject(new Error("The test saves the login")),
    refreshToken: async (login) => ({
      ...login,
      access: "renewed",
      expires: Date.now() + 3_600_000,
    }),
    getApiKey: ({ access }) => access,
  };
  pi.registerProvider("probe-oauth", { ...SERVICE, oauth, models: [model("own")], streamSimple });

  pi.registerProvider(
    createProvider({
      id: "probe-keyless",
      auth: { apiKey: { name: "No key", resolve: async () => ({ auth: {} }) } },
      models: [{ ...model("own"), ...SERVICE, provider: "probe-keyless" }],
      api: { stream: streamSimple, streamSimple },
    }),
  );
}
