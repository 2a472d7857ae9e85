// Providers with demands of their own: signed thinking, and a header that names the session.
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { listen, WIRE } from "../cli/endpoint.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { ownPi, REPORT } from "./rig.mjs";

/** Signs each thought with the number of messages before it, and refuses one that has moved. */
async function startSigningGateway() {
  const { start, text, end, error } = WIRE.anthropic;
  const requests = [];
  const isMoved = ({ content }, index) =>
    Array.isArray(content) && content.some((it) => it.signature && it.signature !== `at-${index}`);
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    requests.push(messages);
    if (messages.some(isMoved)) {
      const refusal = error("Invalid `signature` in `thinking` block", "invalid_request_error");
      return response.writeHead(400).end(JSON.stringify(refusal));
    }
    const delta = { type: "signature_delta", signature: `at-${messages.length}` };
    const event = JSON.stringify({ type: "content_block_delta", index: 0, delta });
    const stop = "event: content_block_stop";
    const signed = start(100).replace(
      stop,
      `event: content_block_delta\ndata: ${event}\n\n${stop}`,
    );
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(signed + text(REPORT) + end("end_turn"));
  });
  return { baseUrl: `http://127.0.0.1:${await listen(server)}`, requests };
}

test.each(PI_VERSIONS)("reviews and checkpoints suit strict gateways in Pi %s", async (version) => {
  const [world, gateway] = [await ownPi({ version }), await startSigningGateway()];
  const file = join(world.sandbox.agentDir, "models.json");
  const { mock } = JSON.parse(readFileSync(file, "utf8")).providers;
  const signing = { ...mock, api: "anthropic-messages", baseUrl: gateway.baseUrl };
  writeFileSync(file, JSON.stringify({ providers: { mock, signing, opencode: mock } }));
  const rig = await world.start();

  await rig.pi.send("set_model", { provider: "signing", modelId: "m1" });
  await rig.pi.prompt("Mend the lamp.");
  expect(await rig.review()).toMatchObject({ status: "completed", report: REPORT });
  await rig.pi.prompt("Thanks.");
  const replies = (await rig.entries()).filter(({ message }) => message?.role === "assistant");
  expect(replies.map(({ message }) => message.stopReason)).toEqual(["stop", "stop", "stop"]);
  // The agent's own thinking is still replayed.
  expect(JSON.stringify(gateway.requests.at(-1)).match(/"signature"/g)).toHaveLength(1);

  await rig.pi.send("set_model", { provider: "opencode", modelId: "m1" });
  await rig.fail();
  await rig.compact();
  const { sessionId } = await rig.pi.send("get_state");
  expect(rig.requests("checkpoint")[0].headers["x-opencode-session"]).toBe(sessionId);
});
