// Uses the installed package as an application would: files, threads, the network, errors. It needs
// nothing else, so that any runtime on any platform can run it. It prints one line, or fails.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { analyze, extensionPath, redact, review, scan, transcript } from "pi-debrief";

const SESSION = "session.jsonl";

const { findings } = await analyze(SESSION);
assert.match(JSON.stringify(findings), /lamp-driver/);
assert.deepEqual(
  (await createRequire(import.meta.url)("pi-debrief").analyze(SESSION)).findings,
  findings,
);
assert.match((await transcript(SESSION)).text, /Mend the lamp \(灯\)/);
assert.equal((await scan(".")).sessions.length, 1);
assert.match(redact(`ghp_${"a1B2".repeat(9)}`), /^\[REDACTED:/);
assert.ok(existsSync(extensionPath));
await assert.rejects(analyze("absent.jsonl"), /absent\.jsonl/);

const reply = {
  choices: [{ delta: { content: "## Outcome\n\nThe lamp stayed dark." }, finish_reason: "stop" }],
};
const server = createServer((request, response) =>
  request.resume().on("end", () => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(reply)}\n\ndata: [DONE]\n\n`);
  }),
);
await once(server.listen(0, "127.0.0.1"), "listening");
const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
const result = await review(SESSION, { model: "scripted", baseUrl, apiKey: "" });
server.close();
assert.equal(result.status, "completed", JSON.stringify(result));
assert.match(readFileSync(result.path, "utf8"), /The lamp stayed dark/);

const runtime = process.versions.bun ? "Bun" : `Node ${Number.parseInt(process.versions.node, 10)}`;
console.log(
  `Analysed and reviewed a session with ${runtime} on ${process.platform} ${process.arch}`,
);
