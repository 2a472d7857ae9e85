// As much of an npm registry, on loopback, as `npm publish` and `npm install` need.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Gives the names published so far, in order, and the variables that point npm here and nowhere
 * else.
 */
export async function startRegistry() {
  const packages = new Map();
  const server = createServer(async (request, response) => {
    const [name, file] = request.url.slice(1).split("/-/");
    if (request.method === "PUT") packages.set(name, await json(request));
    if (!packages.has(name)) return response.writeHead(404).end("{}");
    const { _attachments, ...document } = packages.get(name);
    if (file) return response.end(Buffer.from(_attachments[file].data, "base64"));
    response.setHeader("content-type", "application/json").end(JSON.stringify(document));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const address = `//127.0.0.1:${server.address().port}/`;
  return {
    published: () => [...packages.keys()],
    env: {
      npm_config_registry: `http:${address}`,
      [`npm_config_${address}:_authToken`]: "none",
      npm_config_offline: "false",
    },
  };
}
