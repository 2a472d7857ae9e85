// The way to a model: a private CA, a proxy, and a server that is not there. Everything is on
// loopback.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, test } from "vitest";
import { scratchFolder } from "../library/session-files.mjs";
import { listen, startEndpoint } from "./endpoint.mjs";
import { failingSession, shell } from "./shell.mjs";

// Loopback is reached directly unless this asks for the proxy.
const THROUGH_PROXY = { NO_PROXY: "<-loopback>" };

function review(baseUrl, env) {
  const { run, keep } = shell();
  return run(["review", keep(failingSession()), "--model", "m1", "--base-url", baseUrl], { env });
}

async function startPrivateEndpoint(skip) {
  skip(spawnSync("openssl", ["version"]).status !== 0, "openssl is not installed");
  const cwd = scratchFolder();
  const issue = (name, more) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const args = `req -x509 -days 2 ${key} -out ${name}.pem -subj /CN=${name} ${more}`;
    const { status, stderr } = spawnSync("openssl", args.trim().split(" "), { cwd });
    expect(status, String(stderr)).toBe(0);
  };
  issue("ca", "");
  const use =
    "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth";
  issue("server", `-CA ca.pem -CAkey ca.key ${use}`);
  const [key, cert] = ["server.key", "server.pem"].map((name) => readFileSync(join(cwd, name)));
  return {
    ...(await startEndpoint("openai", [{}], { key, cert })),
    authority: join(cwd, "ca.pem"),
  };
}

/** It leads only to `port`, whatever it is asked for. */
async function startProxy(port) {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, headers });
  const proxy = createServer((request, response) => {
    note(request);
    const target = { host: "127.0.0.1", port, method: request.method, headers: request.headers };
    request.pipe(
      forward(target, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).on("connect", (request, socket) => {
    note(request);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
  });
  return { url: `http://ann:secret@127.0.0.1:${await listen(proxy)}`, seen };
}

test("a private CA is refused until either variable names it", async ({ skip }) => {
  const { baseUrl, requests, authority } = await startPrivateEndpoint(skip);
  const { code, stderr } = await review(baseUrl);
  expect([code, requests]).toEqual([1, []]);
  expect(stderr).toMatch(/Cannot verify the certificate.*NODE_EXTRA_CA_CERTS/);
  expect(await review(baseUrl, { NODE_EXTRA_CA_CERTS: authority })).toMatchObject({ code: 0 });
  expect(await review(baseUrl, { SSL_CERT_FILE: authority })).toMatchObject({ code: 0 });
});

test("HTTPS goes through a proxy's tunnel, which gets its login and never the key", async ({
  skip,
}) => {
  const { baseUrl, port, requests, authority } = await startPrivateEndpoint(skip);
  const { url, seen } = await startProxy(port);
  const env = {
    ...THROUGH_PROXY,
    HTTPS_PROXY: url,
    NODE_EXTRA_CA_CERTS: authority,
    OPENAI_API_KEY: "the-models-key",
  };
  expect(await review(baseUrl, env)).toMatchObject({ code: 0 });
  const headers = { "proxy-authorization": `Basic ${btoa("ann:secret")}` };
  expect(seen).toMatchObject([{ method: "CONNECT", url: `127.0.0.1:${port}`, headers }]);
  expect(JSON.stringify(seen)).not.toContain("the-models-key");
  expect(requests[0].headers.authorization).toBe("Bearer the-models-key");
});

test("HTTP_PROXY is used, but by default not for this machine", async () => {
  const { baseUrl, port } = await startEndpoint("openai");
  const { url, seen } = await startProxy(port);
  expect([(await review(baseUrl, { HTTP_PROXY: url })).code, seen]).toEqual([0, []]);
  expect((await review(baseUrl, { ...THROUGH_PROXY, HTTP_PROXY: url })).code).toBe(0);
  expect(seen).toMatchObject([{ method: "POST", url: `${baseUrl}/chat/completions` }]);
});

test("a machine with no root certificates reaches a plain server", async () => {
  const [{ baseUrl }, empty] = [await startEndpoint("openai"), scratchFolder()];
  expect(
    await review(baseUrl, { SSL_CERT_DIR: empty, SSL_CERT_FILE: join(empty, "none") }),
  ).toMatchObject({ code: 0 });
});

test("a server that has stopped is named", async () => {
  const server = createServer();
  const baseUrl = `http://127.0.0.1:${await listen(server)}/v1`;
  server.close();
  const { code, stderr } = await review(baseUrl);
  expect(code).toBe(1);
  expect(stderr).toMatch(/Cannot reach http:.*Check that the server runs.*\nReport saved/);
});
