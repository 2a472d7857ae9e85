// A scripted OpenAI-compatible chat-completions server on loopback. Free of vitest: the demo uses
// it too.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {object} Reply
 * @property {string} [text]
 * @property {{name: string, args?: object}[]} [toolCalls]
 * @property {string} [finish] finish_reason, such as "length"
 * @property {number} [delayMs] wait before the first byte
 * @property {number} [stallMs] wait between the content and the finish chunk
 * @property {number} [status] answer with this HTTP error instead
 * @property {string} [error] the error's message
 * @property {{input?: number, output?: number, cached?: number}} [usage]
 */

/** The text of one chat-completions message. */
export const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

/** True for the request Pi itself makes to summarise during compaction. */
export const isSummaryRequest = (request) =>
  request.system.includes("context summarization assistant");

/**
 * @param {Reply[] | ((request: object, index: number) => Reply | Promise<Reply>)} script
 *   Replies in order, or a function. A missing reply is the text "ok". A request has `body`, `headers`, `system`,
 *   `last` (the last message), `text` (all messages) and `tools` (their names).
 */
export async function startMockModel(script = []) {
  const requests = [];

  async function answer(req, res) {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    const body = JSON.parse(Buffer.concat(chunks).toString());
    const request = {
      body,
      headers: req.headers,
      at: Date.now(),
      system: body.messages
        .filter((m) => m.role === "system" || m.role === "developer")
        .map(textOf)
        .join("\n"),
      last: textOf(body.messages.at(-1)),
      text: body.messages.map(textOf).join("\n"),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      aborted: false, // becomes true if the client hangs up first
    };
    const index = requests.push(request) - 1;
    const closed = new AbortController();
    res.on("close", () => {
      request.aborted = !res.writableEnded;
      closed.abort();
    });
    const pause = (ms) => sleep(ms ?? 0, undefined, { signal: closed.signal });

    const reply = (await (typeof script === "function"
      ? script(request, index)
      : script[index])) ?? { text: "ok" };
    await pause(reply.delayMs);
    if (reply.status) {
      res.writeHead(reply.status, { "content-type": "application/json" });
      return res.end(JSON.stringify({ error: { message: reply.error ?? "mock error" } }));
    }

    res.writeHead(200, { "content-type": "text/event-stream" });
    const send = (fields) =>
      res.write(
        `data: ${JSON.stringify({ id: `mock-${index}`, object: "chat.completion.chunk", model: body.model, ...fields })}\n\n`,
      );
    const delta = (delta, finish_reason = null) =>
      send({ choices: [{ index: 0, delta, finish_reason }] });
    delta({ role: "assistant", content: reply.text ?? "" });
    for (const [i, { name, args = {} }] of (reply.toolCalls ?? []).entries()) {
      const call = {
        index: i,
        id: `call_${index}_${i}`,
        type: "function",
        function: { name, arguments: JSON.stringify(args) },
      };
      delta({ tool_calls: [call] });
    }
    await pause(reply.stallMs);
    delta({}, reply.finish ?? (reply.toolCalls?.length ? "tool_calls" : "stop"));
    const { input = 100, output = 10, cached = 0 } = reply.usage ?? {};
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    send({ choices: [], usage: { ...usage, prompt_tokens_details: { cached_tokens: cached } } });
    res.end("data: [DONE]\n\n");
  }

  const server = createServer((req, res) =>
    answer(req, res).catch((error) => {
      if (error.name === "AbortError") return;
      if (!res.headersSent) res.writeHead(400, { "content-type": "application/json" });
      res.end(JSON.stringify({ error: { message: `mock script failed: ${error.message}` } }));
    }),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    /** Resolves with the first request, past or future, that matches. */
    async waitForRequest(match, timeoutMs = 60_000) {
      for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(10)) {
        const found = requests.find(match);
        if (found) return found;
      }
      throw new Error(`No matching model request among ${requests.length}`);
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** A reply that calls one tool. */
export const call = (name, args = {}) => ({ toolCalls: [{ name, args }] });

/** Holds a reply back until the test opens it, so that no test depends on a delay. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  return { open: resolve, hold: (reply) => promise.then(() => reply) };
}
