// The way to a model: a private CA, a proxy, and a server that is not there. Everything is on
// loopback.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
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

const SERVER_USE =
  "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth";

/** Makes a certificate, self-signed unless `more` names a CA, and gives its file. */
function issue(cwd, name, more) {
  const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
  const args = `req -x509 -days 2 ${key} -out ${name}.pem -subj /CN=${name} ${more}`;
  const { status, stderr } = spawnSync("openssl", args.trim().split(" "), { cwd });
  expect(status, String(stderr)).toBe(0);
  return join(cwd, `${name}.pem`);
}

async function startPrivateEndpoint(skip, more = `-CA ca.pem -CAkey ca.key ${SERVER_USE}`) {
  skip(spawnSync("openssl", ["version"]).status !== 0, "openssl is not installed");
  const cwd = scratchFolder();
  const [authority, own] = [issue(cwd, "ca", ""), issue(cwd, "server", more)];
  const [key, cert] = ["server.key", "server.pem"].map((name) => readFileSync(join(cwd, name)));
  return { ...(await startEndpoint("openai", [{}], { key, cert })), authority, own };
}

/** SOCKS 5 with no login. It leads only to `port`, whatever it is asked for. */
async function startSocksProxy(port) {
  const asked = [];
  const proxy = createTcpServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, "data");
    asked.push(request.readUInt16BE(request.length - 2));
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
  });
  return { address: `127.0.0.1:${await listen(proxy)}`, asked };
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

test.for([
  ["as openssl makes it by default", "-addext subjectAltName=IP:127.0.0.1"],
  ["made for a server", SERVER_USE],
])("a self-signed certificate, %s, is trusted only when named", async ([, more], { skip }) => {
  const { baseUrl, requests, authority, own } = await startPrivateEndpoint(skip, more);
  const env = { NODE_EXTRA_CA_CERTS: authority, NODE_TLS_REJECT_UNAUTHORIZED: "0" };
  const { code, stderr } = await review(baseUrl, env);
  expect([code, requests]).toEqual([1, []]);
  expect(stderr).toMatch(/Cannot verify the certificate.*self-signed.*NODE_EXTRA_CA_CERTS/);
  expect(await review(baseUrl, { NODE_EXTRA_CA_CERTS: own })).toMatchObject({ code: 0 });
});

test("a self-signed certificate for another host is refused even when named", async ({ skip }) => {
  const more = "-addext subjectAltName=DNS:other.test";
  const { baseUrl, requests, own } = await startPrivateEndpoint(skip, more);
  const { code, stderr } = await review(baseUrl, { NODE_EXTRA_CA_CERTS: own });
  expect([code, requests]).toEqual([1, []]);
  expect(stderr).toContain("not valid for name");
});

test.for([
  ["ALL_PROXY", "socks5"],
  ["HTTPS_PROXY", "socks5h"],
])("%s can name a %s proxy", async ([variable, scheme], { skip }) => {
  const { baseUrl, port, authority } = await startPrivateEndpoint(skip);
  const { address, asked } = await startSocksProxy(port);
  const env = {
    ...THROUGH_PROXY,
    [variable]: `${scheme}://${address}`,
    NODE_EXTRA_CA_CERTS: authority,
  };
  expect([(await review(baseUrl, env)).code, asked]).toEqual([0, [port]]);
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
