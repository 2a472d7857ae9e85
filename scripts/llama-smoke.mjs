// Reviews a session through a real llama.cpp server, over both APIs, with a real overflow. It tests
// the transport, not the quality of a report, so any small chat model will do: `node
// scripts/llama-smoke.mjs MODEL.gguf`. `llama-server` must be on PATH.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeRepeated } from "../bench/sessions/scale.mjs";
import { typicalSession } from "../bench/sessions/synthetic.mjs";
import { BIN } from "./run.mjs";

const WINDOW = 4096;
const KEY = "smoke-test-key";

const [model] = process.argv.slice(2);
assert(model, "Name a chat model's GGUF file.");

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

const port = await freePort();
const origin = `http://127.0.0.1:${port}`;
const flags = `--host 127.0.0.1 --port ${port} -c ${WINDOW} -np 1 -t 1 --jinja --offline --api-key ${KEY}`;
const server = spawn("llama-server", ["-m", model, ...flags.split(" ")], { stdio: "ignore" });
await once(server, "spawn");
const folder = mkdtempSync(join(tmpdir(), "pi-debrief-llama-"));
const session = join(folder, "session.jsonl");

/**
 * @type {(api: string, key: string) => { stdout: string, stderr: string, status: number | null }}
 */
function review(api, key) {
  const baseUrl = api === "openai" ? `${origin}/v1` : origin;
  const args = ["review", session, "--model", "local", "--api", api, "--base-url", baseUrl];
  const env = { ...process.env, OPENAI_API_KEY: key, ANTHROPIC_API_KEY: key };
  const options = { cwd: folder, env, encoding: /** @type {const} */ ("utf8") };
  const result = spawnSync(process.execPath, [BIN, ...args, "--max-output-tokens", "200"], options);
  console.log(
    `${api}, ${key === KEY ? "the right" : "a wrong"} key: exit code ${result.status}\n${result.stderr}`,
  );
  return result;
}

try {
  writeRepeated(session, typicalSession(), 1);
  while (!(await fetch(`${origin}/health`).catch(() => undefined))?.ok) {
    assert.equal(server.exitCode, null, `llama-server could not load ${model}.`);
    await sleep(200);
  }
  for (const api of ["openai", "anthropic"]) {
    assert.match(review(api, "another-key").stderr, /answered 401.*Check the key/);

    // The default window is far above the server's, so the first request overflows.
    const { stdout, stderr } = review(api, KEY);
    assert.match(stderr, new RegExp(`too large for the model.*${WINDOW}.*Packing it smaller`));
    // A small model may run into the output limit, which shows that the server honours it.
    assert.match(stderr, /Postmortem saved|POSTMORTEM_TRUNCATED/);
    assert.doesNotMatch(stderr, /may have seen only a part/);
    const [words = ""] = stdout.split(/\*\*This review did not|## Evidence/);
    assert(words.trim(), "The model's words are missing.");
    assert(readFileSync(/saved: (.*)/.exec(stderr)?.[1] ?? "", "utf8").includes(stdout));
    console.log(`The model began: ${JSON.stringify(words.slice(0, 120))}\n`);
  }
  console.log("Both APIs passed.");
} finally {
  server.kill();
  rmSync(folder, { recursive: true, force: true });
}
