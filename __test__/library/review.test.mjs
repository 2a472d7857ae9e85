// The library's `review`. The faults of the transport, which it shares with the command, are in
// ../cli.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { analyze, review } from "pi-debrief";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { APIS, NO_WAIT, REPORT, startEndpoint, WIRE } from "../cli/endpoint.mjs";
import { failingSession, longSession, reportsIn } from "../cli/shell.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { entriesOf, jsonl, saved, scratchFolder, user } from "./session-files.mjs";

const KEY = "plainwords-as-a-key";

async function setUp(api, script, entries = failingSession()) {
  const [server, file, outDir] = [
    await startEndpoint(api, script),
    saved(jsonl(entries)),
    scratchFolder(),
  ];
  const ask = (options) =>
    review(file, { model: "m1", api, baseUrl: server.baseUrl, apiKey: KEY, outDir, ...options });
  return { ...server, ask, outDir };
}

/** The vendors' own clients, which Pi depends on. Each gives the text of a streamed reply. */
const VENDORS = {
  async openai(baseURL, body) {
    const stream = new OpenAI({ baseURL, apiKey: KEY }).chat.completions.stream(body);
    return (await stream.finalChatCompletion()).choices[0].message.content;
  },
  anthropic: (baseURL, body) =>
    new Anthropic({ baseURL, apiKey: KEY, authToken: null }).messages.stream(body).finalText(),
};

describe.each(APIS)("%s", (api) => {
  test("gives the report that it saved", async () => {
    const { ask } = await setUp(api, [{ status: 503, headers: NO_WAIT }, {}]);
    const result = await ask();
    const text = expect.stringContaining(REPORT);
    expect(result).toEqual({ status: "completed", path: expect.any(String), text, warnings: [] });
    expect(readFileSync(result.path, "utf8")).toContain(result.text);
    expect(readFileSync(result.path, "utf8")).toContain('trigger: "library"');
  });

  test("the vendor's SDK sends the same path and headers, and reads the same stream and error", async () => {
    const refusal = { error: "Bad input", type: "invalid_request_error" };
    const { ask, baseUrl, requests } = await setUp(api, [{}, {}, refusal]);
    await ask({ maxOutputTokens: 2000 });
    expect(await VENDORS[api](baseUrl, requests[0].body)).toBe(REPORT);
    const names = ["authorization", "x-api-key", "anthropic-version", "content-type", "accept"];
    const [ours, theirs] = requests.map(({ url, headers, body }) => [
      url,
      body,
      names.map((name) => headers[name]),
    ]);
    expect(ours).toEqual(theirs);
    expect(requests[0].body[api === "openai" ? "max_completion_tokens" : "max_tokens"]).toBe(2000);
    await expect(VENDORS[api](baseUrl, requests[0].body)).rejects.toThrow("Bad input");
  });

  test("the base URL and the key come from the vendor's variables, and an empty key sends none", async () => {
    const { ask, baseUrl, requests } = await setUp(api);
    onTestFinished(vi.unstubAllEnvs);
    vi.stubEnv(WIRE[api].variables.baseUrl, `${baseUrl}/`);
    vi.stubEnv(WIRE[api].variables.key, " from-the-variable\n");
    await ask({ apiKey: "" });
    expect(
      Object.keys(requests[0].headers).filter((name) => /authorization|key/.test(name)),
    ).toEqual([]);
    await ask({ apiKey: undefined });
    expect(JSON.stringify(requests[1].headers)).toContain('from-the-variable"');
    // A bad value is refused by name, which shows that the variable is read. With no key, no
    // default is called.
    vi.stubEnv(WIRE[api].variables.baseUrl, "localhost:1");
    await expect(ask({ baseUrl: undefined, apiKey: "" })).rejects.toThrow(
      `${WIRE[api].variables.baseUrl} must be`,
    );
  });

  test.each([
    [{ reason: "length" }, "POSTMORTEM_TRUNCATED", /Raise `maxOutputTokens`/],
    [{ reason: "tool" }, "POSTMORTEM_TOOL_CALL", /tool/],
    [{ reason: "refused" }, "POSTMORTEM_MODEL_ERROR", /stopped with "(content_filter|refusal)"/],
    [{ text: " " }, "POSTMORTEM_EMPTY_RESPONSE", /./],
    [{ status: 401, error: KEY }, "POSTMORTEM_MODEL_ERROR", /answered 401: \[REDACTED:api-key\]/],
  ])("%j is a result with a report, not an exception", async (reply, errorCode, error) => {
    const result = await (await setUp(api, [reply])).ask();
    expect(result).toMatchObject({
      status: "failed",
      errorCode,
      error: expect.stringMatching(error),
    });
    expect(readFileSync(result.path, "utf8")).toContain(errorCode);
  });

  test("a signal cancels the request, and the report is saved", async () => {
    const [{ ask, requests, outDir }, controller] = [
      await setUp(api, [{ cut: "hang" }]),
      new AbortController(),
    ];
    const result = ask({ signal: controller.signal });
    await expect.poll(() => requests.length).toBe(1);
    controller.abort();
    expect(await result).toMatchObject({ status: "cancelled", errorCode: "POSTMORTEM_ABORTED" });
    await expect.poll(() => requests[0].isClosed).toBe(true);
    expect(reportsIn(outDir)).toHaveLength(1);
  });

  test("warns when the server counted far less than was sent", async () => {
    const { warnings } = await (await setUp(api, [{ input: 2048 }], longSession())).ask();
    expect(warnings).toEqual([expect.stringMatching(/counted 2,048 tokens.*`contextWindow`/)]);
  });
});

test("a server that refuses OpenAI's newer fields gets the older", async () => {
  const refusal = {
    status: 400,
    error: "Unrecognized request argument supplied: max_completion_tokens",
  };
  const { ask, requests } = await setUp("openai", ({ body }) =>
    body.max_completion_tokens ? refusal : {},
  );
  expect((await ask()).status).toBe("completed");
  expect(Object.keys(requests[1].body)).toEqual(["model", "stream", "max_tokens", "messages"]);
});

test("the session's secrets and the key are not in the message", async () => {
  const entries = entriesOf(user(`Use ${KEY} and ghp_${"a1B2c3D4e5F6".repeat(3)} please`));
  const { ask, requests } = await setUp("openai", [{}], entries);
  await ask();
  expect(requests[0].message).toMatch(/Use \[REDACTED:api-key\] and \[REDACTED:[\w-]+\] please/);
});

test("a session with no messages is not sent", async () => {
  const { ask, requests } = await setUp("openai", [{}], entriesOf());
  expect([await ask(), requests]).toMatchObject([{ errorCode: "POSTMORTEM_START_FAILED" }, []]);
});

test.each([
  [{ model: " " }, "INVALID_ARGUMENT", /`model` must name a model/],
  [{ model: undefined }, "INVALID_ARGUMENT", /model must be a string/],
  [{ api: "gemini" }, "INVALID_ARGUMENT", /`api` must be/],
  [{ baseUrl: KEY }, "INVALID_ARGUMENT", /^The base URL must be a URL/],
  [{ apiKey: `${KEY}\r\nx: y` }, "INVALID_ARGUMENT", /line break/],
  [{ timeoutMs: 0.5 }, "INVALID_ARGUMENT", /timeoutMs must be a whole number/],
  [{ contextWindow: 8000, maxOutputTokens: 8000 }, "INVALID_ARGUMENT", /Raise `contextWindow`/],
  [{ signal: AbortSignal.abort() }, "ABORTED", /aborted/],
])("%j rejects before anything is sent or saved", async (options, code, message) => {
  const { ask, requests, outDir } = await setUp("openai");
  const error = await ask(options).catch((error) => error);
  expect(error).toBeInstanceOf(Error);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect([error.message.includes(KEY), requests, reportsIn(outDir)]).toEqual([false, [], []]);
});

describe("a report", () => {
  const topOf = ({ text }) => text.split("\n\n")[0];

  test("says at its top when the input or the reply was cut, and only then", async () => {
    const whole = await (await setUp("openai")).ask();
    expect(topOf(whole)).not.toMatch(/whole session|incomplete|cut the input/);

    const { ask } = await setUp("openai", [{ reason: "length", input: 9 }], longSession());
    const top = topOf(await ask({ contextWindow: 8192 }));
    expect(top).toMatch(/reply is incomplete.*not see the whole session.*server cut the input/s);
  });

  test("quotes the line behind each citation, the model's or our own", async () => {
    const { text } = await (await setUp("openai", [{ text: "It was asked [#e2]." }])).ask();
    const [report, citations] = text.split("### Citations");
    for (const [ref] of report.matchAll(/\[#e\d+\]/g)) expect(citations).toContain(`- ${ref} `);
    expect(citations).toContain("line 2: the user wrote `Make the build pass`");
    expect(citations).toMatch(/line 8: `bash npm run build` failed: `.*Cannot find name 'rate'/);
  });

  test("keeps its Evidence in sight when the model opens an HTML comment", async () => {
    const { text } = await (await setUp("openai", [{ text: "Fine.\n\n<!-- `<b>`" }])).ask();
    expect(text).toContain("Fine.\n\n&lt;!-- `<b>`\n\n## Evidence");
  });
});

test.skipIf(process.platform === "win32")(
  "the model gets the project's instructions, but no file that a link points to outside it",
  async () => {
    const [plain, linked] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(plain, "AGENTS.md"), "Use pnpm.");
    symlinkSync(join(plain, "AGENTS.md"), join(linked, "AGENTS.md"));
    const isSent = async (cwd) => {
      const [header, ...entries] = failingSession();
      const { ask, requests } = await setUp("openai", [{}], [{ ...header, cwd }, ...entries]);
      await ask();
      return requests[0].message.includes("Use pnpm.");
    };
    expect([await isSent(plain), await isSent(linked)]).toEqual([true, false]);
  },
);

test("a review hangs up when its worker thread is ended", async () => {
  const { baseUrl, requests, outDir } = await setUp("openai", [{ cut: "hang" }]);
  const workerData = [saved(jsonl(failingSession())), { model: "m1", baseUrl, outDir }];
  const library = JSON.stringify(join(PACKAGE, "src", "node", "library.cjs"));
  const program = `require(${library}).review(...require("worker_threads").workerData)`;
  const worker = new Worker(program, { eval: true, workerData, execArgv: [] });
  await expect.poll(() => requests.length).toBe(1);
  await worker.terminate();
  await expect.poll(() => reportsIn(outDir)).toEqual([expect.stringContaining('"cancelled"')]);
  await expect.poll(() => requests.map(({ isClosed }) => isClosed)).toEqual([true]);
});

test("reviews that wait for a model hold up no analysis, and a queued one can be aborted", async () => {
  const { ask, requests } = await setUp("openai", [{ cut: "hang" }]);
  const [running, queued] = [new AbortController(), new AbortController()];
  const reviews = Array.from({ length: 32 }, () =>
    ask({ signal: AbortSignal.any([running.signal]) }),
  );
  const last = ask({ signal: queued.signal });
  await expect.poll(() => requests.length).toBe(32);

  expect((await analyze(saved(jsonl(failingSession())))).outcome.status).toBe("failing");
  queued.abort();
  await expect(last).rejects.toMatchObject({ code: "ABORTED" });
  running.abort();
  await Promise.all(reviews);
  expect(requests).toHaveLength(32);
});
