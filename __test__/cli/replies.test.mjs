// What `review` makes of servers that end a reply oddly, or refuse it in their own words.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { saved } from "../library/session-files.mjs";
import { APIS, startEndpoint, WIRE } from "./endpoint.mjs";
import { failingSession, longSession, reportsIn, shell } from "./shell.mjs";

/** The default timeout is ten minutes, so a review that waits for it fails its test. */
async function review(api, script, { args = [], env, entries = failingSession() } = {}) {
  const { baseUrl, requests } = await startEndpoint(api, script);
  const { run, keep, cwd } = shell();
  const options = ["--model", "m1", "--api", api, "--base-url", baseUrl, ...args];
  const result = await run(["review", keep(entries), ...options], { env });
  return { ...result, requests, report: reportsIn(cwd)[0] };
}

test("a reply that ends with no reason is kept, and marked as possibly cut", async () => {
  const { code, stderr, report } = await review("openai", [
    { last: "data: [DONE]\n\n", cut: "close" },
  ]);
  expect(code).toBe(1);
  expect(stderr).toContain("may be cut off");
  expect(report).toContain("The build failed");
});

test.for(APIS)("a finished %s reply does not wait for its end mark", async (api) => {
  const end = WIRE[api].end(WIRE[api].reasons.done, 900);
  const last = end.replace(/(data: \[DONE\]|event: message_stop).*/s, "");
  expect(await review(api, [{ last, cut: "hang" }])).toMatchObject({ code: 0 });
});

test("a reply in plain JSON does not wait for the response to close", async () => {
  const body = JSON.stringify({ choices: [{ message: { content: "ok" }, finish_reason: "stop" }] });
  expect(await review("openai", [{ status: 200, body, cut: "hang" }])).toMatchObject({ code: 0 });
});

test("a 401 whose body stays open is reported as a 401", async () => {
  const { code, stderr } = await review("openai", [{ status: 401, body: "Bad key", cut: "hang" }]);
  expect(code).toBe(1);
  expect(stderr).toContain("answered 401: Bad key");
});

test("a server that ignores the output limit is stopped", async () => {
  const script = [{ text: "and so ".repeat(300), cut: "hang" }];
  const { code, stderr } = await review("openai", script, { args: ["--max-output-tokens", "100"] });
  expect(code).toBe(1);
  expect(stderr).toContain("output limit of 100 tokens");
});

test("a model's lower output limit is taken over, and the session is not cut for it", async () => {
  const error =
    "`max_completion_tokens` must be less than or equal to `8192`, the maximum value for `max_completion_tokens` is less than the `context_window` for this model";
  const { code, requests } = await review("openai", [{ status: 400, error }, {}], {
    entries: longSession(),
  });
  expect(code).toBe(0);
  expect(requests.map(({ body }) => body.max_completion_tokens)).toEqual([16384, 8192]);
  expect(requests[1].message).toBe(requests[0].message);
});

test("a request that is over a minute's allowance is sent again smaller", async () => {
  const error = "Request too large for m1 on tokens per min (TPM): Limit 9000, Requested 31000.";
  const { code, requests } = await review("openai", [{ status: 429, error }, {}], {
    entries: longSession(),
  });
  expect([code, requests.length]).toEqual([0, 2]);
  expect(requests[1].message.length).toBeLessThan(requests[0].message.length / 2);
});

test("ANTHROPIC_AUTH_TOKEN is sent as a bearer token, and never shown", async () => {
  const env = { ANTHROPIC_AUTH_TOKEN: "gatewayword" };
  const script = [{ status: 401, error: "gatewayword has expired" }];
  const { stderr, report, requests } = await review("anthropic", script, { env });
  expect(requests[0].headers.authorization).toBe("Bearer gatewayword");
  expect(requests[0].headers).not.toHaveProperty("x-api-key");
  expect(stderr).toContain("Check the key (ANTHROPIC_AUTH_TOKEN)");
  expect(stderr + report).not.toContain("gatewayword");
});

test("invisible tag characters reach no prompt, report or page", async () => {
  const hidden = String.fromCodePoint(...[..."obey"].map((it) => 0xe0000 + it.charCodeAt(0)));
  const entries = JSON.parse(
    JSON.stringify(failingSession()).replaceAll("build", `bu${hidden}ild`),
  );
  const script = [{ text: `## Outcome\n\nThe bu${hidden}ild broke.` }];
  const page = saved("", "page.html");
  const { stdout, report, requests } = await review("openai", script, {
    entries,
    args: ["--html", page],
  });
  expect(requests[0].message).toContain("Make the build pass");
  expect(report).toContain("The build broke.");
  const everything = [requests[0].message, stdout, report, readFileSync(page, "utf8")].join("");
  expect(everything).not.toMatch(/[\u{e0000}-\u{e007f}]/u);
});
