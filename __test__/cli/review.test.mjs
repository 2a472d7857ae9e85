// `pi-debrief review` against a scripted server of each API.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APIS, NO_WAIT, REPORT, startEndpoint, WIRE } from "./endpoint.mjs";
import { CAUSE, failingSession, longSession, reportsIn, shell } from "./shell.mjs";

// No rule of the redaction knows this shape.
const KEY = "plainwords-as-a-key";

describe.each(APIS)("%s", (api) => {
  async function setUp(script, entries = failingSession()) {
    const [machine, server] = [shell(), await startEndpoint(api, script)];
    const file = machine.keep(entries);
    const command = ["review", "--model", "m1", "--api", api, "--base-url", server.baseUrl];
    const start = (...args) =>
      machine.start([...command, ...args], { env: { [WIRE[api].variables.key]: KEY } });
    const review = (...args) => machine.ended(start(...args));
    return { ...machine, ...server, file, start, review, reports: () => reportsIn(machine.cwd) };
  }

  test("prints and saves the report, and leaves the session as it was", async () => {
    const { review, reports, requests, file } = await setUp();
    const before = readFileSync(file);
    const { code, stdout, stderr } = await review();
    expect(code).toBe(0);
    expect(stdout).toContain(`${REPORT}\n\n## Evidence`);
    expect(stdout).not.toContain("PRIVATE THOUGHT");
    expect(stderr).toMatch(/Postmortem saved: .*\.md\n/);
    expect(reports()).toEqual([expect.stringContaining(stdout)]);
    expect(reports()[0]).toMatch(/^trigger: "cli"$.*^status: "completed"$/ms);
    expect(requests.map(({ message }) => message)).toEqual([expect.stringContaining(CAUSE)]);
    expect(readFileSync(file)).toEqual(before);
  });

  test("--dry-run prints exactly the request, and sends and saves nothing", async () => {
    const { review, reports, requests } = await setUp();
    const { stdout, stderr, code } = await review("--dry-run");
    expect([code, requests, reports()]).toEqual([0, [], []]);
    expect(stderr).toMatch(/about [\d,]+ tokens/);
    await review();
    const fields = JSON.parse(stderr.trim().split("\n").at(-1));
    fields.messages[0].content = stdout;
    expect(requests[0].body).toEqual(fields);
  });

  test("waits as long as a 429 asks, and gets past a 5xx", async () => {
    const limited = { status: 429, headers: { "retry-after": "1" } };
    const { review, requests } = await setUp([limited, { status: 529, headers: NO_WAIT }, {}]);
    const { code, stderr } = await review();
    expect([code, requests.length]).toEqual([0, 3]);
    expect(stderr).toMatch(/answered 429.*Trying again in 1s.*answered 529/s);
    // Without the header, the first wait is half a second.
    expect(requests[1].at - requests[0].at).toBeGreaterThan(950);
  });

  test("a stream that drops is asked for again, and none of it stays", async () => {
    const { review, reports } = await setUp([{ text: "HALF A REPLY", cut: "drop" }, {}]);
    expect(await review()).toMatchObject({ code: 0, stderr: expect.stringContaining("broke off") });
    expect(reports()[0]).toContain(REPORT);
    expect(reports()[0]).not.toContain("HALF");
  });

  test.each([
    ["names its window", { status: 400, error: WIRE[api].overflow(8192) }],
    ["names none", { status: 413, body: "Request Entity Too Large" }],
  ])("packs smaller after an overflow that %s", async (_, overflow) => {
    const { review, requests } = await setUp(
      ({ message }) => (message.length > 30_000 ? overflow : {}),
      longSession(),
    );
    expect(await review()).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Packing it smaller"),
    });
    expect(requests.at(-1).message).toContain("Request 119");
    if (overflow.error) expect(requests).toHaveLength(2);
  });

  const html = "<html><h1>Please sign in</h1></html>";
  const wordy = "The key that you gave is not one of ours. ".repeat(6);
  test.each([
    [
      "a 401",
      { status: 401, error: wordy },
      1,
      /answered 401: The key .* Check the key \(\w+_API_KEY\)/,
    ],
    [
      "a 404",
      { status: 404, error: "No such model" },
      1,
      /No such model\. Check --model, and --base-url/,
    ],
    ["a lasting 429", { status: 429, headers: NO_WAIT }, 3, /answered 429.*Try again later/],
    ["a lasting 500", { status: 500, headers: NO_WAIT }, 3, /answered 500.*Try again later/],
    [
      "a wait past the deadline",
      { status: 429, headers: { "retry-after": "7200" } },
      1,
      /wait of 2h.*--timeout-ms/,
    ],
    [
      "a web page",
      { status: 200, body: html },
      1,
      /is not that of the \w+ API.*Please sign in.*Check --api/,
    ],
    [
      "an error in the stream",
      { error: "Bad input", type: "invalid_request_error" },
      1,
      /in its reply: Bad input/,
    ],
    [
      "an overflow of any size",
      { status: 400, error: WIRE[api].overflow(1000) },
      1,
      /too large.*--context-window/,
    ],
  ])(
    "%s exits with 1, says what to do, and saves the evidence",
    async (_, reply, tries, message) => {
      const { review, reports, requests } = await setUp([reply]);
      const { code, stderr } = await review();
      expect([code, requests.length]).toEqual([1, tries]);
      expect(stderr.split("Postmortem failed (POSTMORTEM_MODEL_ERROR)")[1]).toMatch(message);
      expect(reports()[0]).toMatch(/^status: "failed"$.*^## Evidence$/ms);
    },
  );

  test("a stream that always breaks off keeps the last words", async () => {
    const overloaded = { error: "Overloaded", type: "overloaded_error" };
    const { review, reports, requests } = await setUp([
      overloaded,
      { cut: "drop" },
      { text: "So far", cut: "close" },
    ]);
    const { code, stderr } = await review();
    expect([code, requests.length]).toEqual([1, 3]);
    expect(stderr).toMatch(/failed .* broke off.*Try again later/);
    expect(reports()[0]).toContain("So far\n\n**This review did not complete**");
  });

  test("a timeout ends a stream that hangs", async () => {
    const { review, reports } = await setUp([{ cut: "hang" }]);
    const { code, stderr } = await review("--timeout-ms", "300");
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/did not finish in 1s\. Raise --timeout-ms/),
    ]);
    expect(reports()[0]).toContain('status: "failed"');
  });

  test.skipIf(process.platform === "win32").each([
    ["SIGINT", "a stream", { cut: "hang" }],
    ["SIGINT", "a wait", { status: 429, headers: { "retry-after": "500" } }],
    ["SIGHUP", "a stream", { cut: "hang" }],
  ])("%s during %s saves a cancelled report and its page", async (signal, _, reply) => {
    const { start, ended, reports, requests, cwd } = await setUp([reply]);
    const child = start("--html", "page.html");
    await expect.poll(() => requests.length).toBe(1);
    child.kill(signal);
    expect(await ended(child)).toMatchObject({
      signal,
      stderr: expect.stringContaining("cancelled"),
    });
    expect(reports()[0]).toMatch(/^status: "cancelled"$.*^## Evidence$/ms);
    expect(readFileSync(join(cwd, "page.html"), "utf8")).toContain("Make the build pass");
  });

  test.each([
    ["an error", { status: 401, error: `Incorrect key: ${KEY}` }],
    ["a notice of a retry", { status: 500, error: KEY, headers: NO_WAIT }],
    ["a page", { status: 200, body: `<p>${KEY}</p>` }],
    ["the reply", { text: `Your key is ${KEY}.` }],
  ])("a key that the server echoes in %s is in no output", async (_, reply) => {
    const { review, reports, requests, cwd } = await setUp([reply]);
    const { stdout, stderr } = await review("--html", "page.html");
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
    expect(reports()[0]).toContain("[REDACTED:");
    expect(
      [stdout, stderr, ...reports(), readFileSync(join(cwd, "page.html"))].join(),
    ).not.toContain("plainwords");
  });

  test("a redirect is not followed", async () => {
    const elsewhere = await startEndpoint(api);
    const { review } = await setUp([{ status: 307, headers: { location: elsewhere.baseUrl } }]);
    const { code, stderr } = await review();
    expect([code, elsewhere.requests]).toEqual([1, []]);
    expect(stderr).toContain(`redirects, and the request was not sent on: ${elsewhere.baseUrl}`);
  });
});

test("--out takes the report, and the page of a later analyze there shows it", async () => {
  const [{ run, keep, cwd }, { baseUrl }] = [shell(), await startEndpoint("openai")];
  const [file, out] = [keep(failingSession()), join(cwd, "new", "out")];
  await run(["review", "--model", "m1", "--base-url", baseUrl, "--out", out]);
  expect([reportsIn(cwd).length, reportsIn(out).length]).toEqual([0, 1]);
  await run(["analyze", file, "--html", "page.html"], { cwd: out });
  expect(readFileSync(join(out, "page.html"), "utf8")).toMatch(
    /Written by m1 on .*The build failed 中/s,
  );
});

test.each([
  [["--out", "file/out"], 1, /Cannot write .*\.agent-postmortem/],
  [["--html", "file/page.html"], 1, /Cannot write .*page\.html/],
  [["--html", "page.html", "--dry-run"], 2, /cannot be used with/],
  [["--context-window", "1000"], 2, /leaves no room for the session\. Raise --context-window/],
  [["--api", "gemini"], 2, /possible values: openai, anthropic/],
  [["--timeout-ms", "0"], 2, /invalid value '0'/],
])("%j exits with %i before anything is sent", async (args, code, message) => {
  const [{ run, keep, write }, { baseUrl, requests }] = [shell(), await startEndpoint("openai")];
  write("file", "");
  const result = await run([
    "review",
    keep(failingSession()),
    "--model",
    "m1",
    "--base-url",
    baseUrl,
    ...args,
  ]);
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(requests).toEqual([]);
});
