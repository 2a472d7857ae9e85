// A scripted model on loopback that speaks either API, and can fail in each way that a real one
// does.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (type, fields) => `event: ${type}\n${data({ type, ...fields })}`;
const chunk = (fields) =>
  data({ id: "c1", object: "chat.completion.chunk", created: 1, model: "m", ...fields });
const choice = (delta, finish_reason = null) =>
  chunk({ choices: [{ index: 0, delta, finish_reason }] });

export const WIRE = {
  openai: {
    base: "/v1",
    variables: { key: "OPENAI_API_KEY", baseUrl: "OPENAI_BASE_URL" },
    reasons: { done: "stop", length: "length", tool: "tool_calls", refused: "content_filter" },
    start: () => choice({ role: "assistant", content: "", refusal: null }),
    text: (content) => choice({ content }),
    end: (reason, input) =>
      `${choice({}, reason)}${chunk({ choices: [], usage: { prompt_tokens: input, completion_tokens: 9 } })}data: [DONE]\n\n`,
    error: (message, type) => ({ error: { message, type, param: null, code: null } }),
    errorEvent: (body) => data(body),
    overflow: (window) =>
      `This model's maximum context length is ${window} tokens. However, you requested more.`,
  },
  anthropic: {
    base: "",
    variables: { key: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL" },
    reasons: { done: "end_turn", length: "max_tokens", tool: "tool_use", refused: "refusal" },
    start: (input) =>
      named("message_start", {
        message: { role: "assistant", model: "m1", content: [], usage: { input_tokens: input } },
      }) +
      named("ping") +
      named("content_block_start", {
        index: 0,
        content_block: { type: "thinking", thinking: "" },
      }) +
      named("content_block_delta", {
        index: 0,
        delta: { type: "thinking_delta", thinking: "PRIVATE THOUGHT" },
      }) +
      named("content_block_stop", { index: 0 }) +
      named("content_block_start", { index: 1, content_block: { type: "text", text: "" } }),
    text: (text) => named("content_block_delta", { index: 1, delta: { type: "text_delta", text } }),
    end: (stop_reason) =>
      named("content_block_stop", { index: 1 }) +
      named("message_delta", {
        delta: { stop_reason },
        usage: { input_tokens: null, output_tokens: 9 },
      }) +
      named("message_stop"),
    error: (message, type) => ({ type: "error", error: { type, message } }),
    errorEvent: (body) => `event: error\n${data(body)}`,
    overflow: (window) => `prompt is too long: 999999 tokens > ${window} maximum`,
  },
};
export const APIS = Object.keys(WIRE);
export const REPORT = "## Outcome\n\nThe build failed 中 [#e4].";
/** Lets a retry follow at once. */
export const NO_WAIT = { "retry-after-ms": "1" };

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return server.address().port;
}

/**
 * `script` is a list of replies, whose last repeats, or a function of the request. A reply is `{
 * status, error }`, `{ status, body }` or a stream of `text`. A stream ends with the `reason`, with
 * an `error`, or by `cut`: "drop", "close" or "hang". `last` is written before that end.
 */
export async function startEndpoint(api, script = [{}], tls = undefined) {
  const [wire, requests] = [WIRE[api], []];
  async function answer(request, response) {
    const body = JSON.parse(await readText(request));
    const { url, headers } = request;
    const seen = { url, headers, body, message: body.messages[0].content, at: performance.now() };
    response.on("close", () => Object.assign(seen, { isClosed: true }));
    const count = requests.push(seen);
    const reply = Array.isArray(script) ? script.slice(0, count).at(-1) : script(seen);
    const error = wire.error(reply.error ?? "It failed", reply.type ?? "api_error");
    if (reply.status && reply.cut === "hang")
      return response.writeHead(reply.status).write(reply.body ?? JSON.stringify(error));
    if (reply.status)
      return response
        .writeHead(reply.status, reply.headers)
        .end(reply.body ?? JSON.stringify(error));

    const input = reply.input ?? Math.ceil(seen.message.length / 3);
    const pieces = (reply.text ?? REPORT).match(/.{1,7}/gsu) ?? [];
    response.writeHead(200, { "content-type": "text/event-stream" });
    await new Promise((resolve) =>
      response.write(wire.start(input) + pieces.map(wire.text).join(""), resolve),
    );
    if (reply.last) response.write(reply.last);
    if (reply.error) response.end(wire.errorEvent(error));
    else if (reply.cut === "drop") response.socket.end();
    else if (reply.cut === "close") response.end();
    else if (!reply.cut) response.end(wire.end(wire.reasons[reply.reason ?? "done"], input));
  }
  const port = await listen(tls ? https.createServer(tls, answer) : http.createServer(answer));
  return { baseUrl: `${tls ? "https" : "http"}://127.0.0.1:${port}${wire.base}`, port, requests };
}
