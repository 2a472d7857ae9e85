// A scripted model on loopback, which speaks Anthropic's Messages API and OpenAI's Responses API.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const say = (text) => ({ text });
export const use = (name, input) => ({ name, input });

/**
 * `scripts` gives the replies by a word. The newest message of the user's with such a word picks
 * the script, and the number of tool results since then picks the reply. A reply may be a function.
 */
export async function startModel() {
  const model = { scripts: {}, requests: [] };
  const server = createServer(async (request, response) => {
    const api = APIS.find(({ path }) => path.test(request.url));
    if (request.method !== "POST" || !api) return response.writeHead(404).end();
    const body = await json(request);
    const id = model.requests.push({ body, text: JSON.stringify(body) });
    const step = nextStep(model.scripts, api.turns(body)) ?? say("ok");
    const reply = typeof step === "function" ? await step(body) : step;
    if (reply.status) {
      const error = { type: "invalid_request_error", message: reply.message };
      response.writeHead(reply.status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    api.answer(response, reply, `${Date.now()}${id}`, body);
  });
  // It is also the agents' proxy, and lets nothing through.
  server.on("connect", (_request, socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}

function nextStep(scripts, turns) {
  let results = 0;
  for (const { text, isResult } of turns.toReversed()) {
    const word = Object.keys(scripts).find((it) => text?.includes(it));
    if (word) return scripts[word][results];
    if (isResult) results++;
  }
  return undefined;
}

function eventStream(response) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  return (type, data) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
}

const messages = {
  path: /\/v1\/messages(\?|$)/,
  turns: (body) =>
    body.messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content))
      .map(({ type, text }) => ({ text, isResult: type === "tool_result" })),
  /** A list is several calls in one reply. */
  answer(response, reply, id, body) {
    const content = [reply]
      .flat()
      .map(({ text, name, input }, index) =>
        name
          ? { type: "tool_use", id: `toolu_${id}${index}`, name, input }
          : { type: "text", text },
      );
    const stop_reason = content[0].name ? "tool_use" : "end_turn";
    const usage = { input_tokens: JSON.stringify(body).length >> 2, output_tokens: 20 };
    const message = {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: body.model,
      usage,
    };
    if (!body.stream) {
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(JSON.stringify({ ...message, content, stop_reason }));
    }
    const send = eventStream(response);
    send("message_start", { message: { ...message, content: [] } });
    for (const [index, block] of content.entries()) {
      const [empty, delta] = block.name
        ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }]
        : [{ text: "" }, { type: "text_delta", text: block.text }];
      send("content_block_start", { index, content_block: { ...block, ...empty } });
      send("content_block_delta", { index, delta });
      send("content_block_stop", { index });
    }
    send("message_delta", { delta: { stop_reason }, usage });
    send("message_stop", {});
    response.end();
  },
};

const responses = {
  path: /\/responses(\?|$)/,
  turns: (body) =>
    body.input.map(({ type, role, content }) => ({
      text: role === "user" || type === "agent_message" ? JSON.stringify(content) : undefined,
      isResult: type?.endsWith("_call_output"),
    })),
  answer(response, { text, name, input, namespace, tokens }, id, body) {
    const call = { name, namespace, call_id: `call_${id}` };
    let item = { type: "function_call", ...call, arguments: JSON.stringify(input) };
    if (typeof input === "string") item = { type: "custom_tool_call", ...call, input };
    if (!name) {
      const content = [{ type: "output_text", text }];
      item = { type: "message", id: `msg_${id}`, role: "assistant", content };
    }
    const input_tokens = tokens ?? JSON.stringify(body).length >> 2;
    const usage = { input_tokens, output_tokens: 20, total_tokens: input_tokens + 20 };
    const send = eventStream(response);
    send("response.created", { response: { id: `resp_${id}` } });
    send("response.output_item.done", { output_index: 0, item });
    send("response.completed", { response: { id: `resp_${id}`, usage } });
    response.end();
  },
};

const APIS = [messages, responses];
