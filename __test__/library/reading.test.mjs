// `analyze` and `transcript` on files: as they are saved, as they go wrong, and at size.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { analyze, estimateTokens, transcript } from "pi-debrief";
import { describe, expect, test } from "vitest";
import { PACKAGE } from "../support/sandbox.mjs";
import { entriesOf, jsonl, saved, scratchFolder, toolUse, user } from "./session-files.mjs";

const CAUSE = "src/发票.ts(8,3): error TS2304: Cannot find name 'rate'.";
const ENTRIES = entriesOf(
  user("给发票加上税 👨‍👩‍👧\nand keep <the> tests/green"),
  toolUse(
    "read",
    { path: "src/发票.ts", offset: 1, options: { b: [1, 2], a: "é" } },
    "return net;",
  ),
  toolUse(
    "edit",
    { path: "src/发票.ts", edits: [{ oldText: "net", newText: "net * 税" }] },
    "Replaced",
  ),
  toolUse(
    "edit",
    { path: "src/发票.ts", edits: [{ oldText: "net * 税", newText: "net" }] },
    "Replaced",
  ),
  toolUse("bash", { command: "npx tsc | head" }, CAUSE),
);
const CLEAN = jsonl(ENTRIES);

async function everything(file) {
  const analysis = await analyze(file);
  return {
    ...analysis,
    session: { ...analysis.session, path: "" },
    transcript: await transcript(file),
  };
}

test("an analysis has the session, its totals, failures and findings", async () => {
  const file = saved(CLEAN);
  const evidence = (...lines) => lines.map((line) => ({ ref: `e${line}`, line }));
  expect(await analyze(file)).toEqual({
    outcome: {
      status: "failing",
      tested: false,
      verified: false,
      old: true,
      summary: expect.stringContaining("`npx tsc` failed"),
      evidence: evidence(10),
    },
    commits: [],
    checks: [
      {
        ref: "e10",
        line: 10,
        command: "npx tsc",
        folder: ".",
        result: "failed",
        failures: [{ name: "src/发票.ts" }],
      },
    ],
    changes: [],
    attempts: [],
    session: { agent: "pi", id: "session-1", path: file, cwd: "/project", formatVersion: 3 },
    totals: {
      costKnown: true,
      userMessages: 1,
      assistantMessages: 4,
      toolCalls: 4,
      toolResults: 4,
      compactions: 0,
      durationMs: 8000,
      cost: 1,
      tokens: { input: 400, output: 40, cacheRead: 20, cacheWrite: 4 },
    },
    fileCost: 1,
    failures: [{ ref: "e10", line: 10, tool: "bash", hidden: true, cause: CAUSE }],
    findings: [
      {
        kind: "hidden-failure",
        severity: "medium",
        summary: expect.stringContaining(CAUSE),
        evidence: evidence(10),
      },
      {
        kind: "reverted-edit",
        severity: "low",
        summary: expect.stringContaining("src/发票.ts"),
        evidence: evidence(6, 8),
      },
      {
        kind: "unverified-finish",
        severity: "low",
        summary: expect.stringContaining(CAUSE),
        evidence: evidence(10),
      },
    ],
    damage: [],
  });
});

test("a leaf narrows the totals, but not the file's cost", async () => {
  const { totals, fileCost, failures } = await analyze(saved(CLEAN), { leaf: "e4" });
  expect([totals.cost, fileCost, failures]).toEqual([0.25, 1, []]);
});

test("a transcript says its size, and whether it is whole", async () => {
  for (const [maxTokens, truncated] of [
    [0, true],
    [120, true],
    [Number.POSITIVE_INFINITY, false],
  ]) {
    const result = await transcript(saved(CLEAN), { maxTokens });
    expect(result).toMatchObject({ estimatedTokens: estimateTokens(result.text), truncated });
    expect(result.estimatedTokens).toBeLessThanOrEqual(maxTokens);
  }
});

describe("a file reads like the clean one when it is saved with", () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  test.for(
    Object.entries({
      "a BOM": `\ufeff${CLEAN}`,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "mixed line ends": CLEAN.replace("\n", "\r\n"),
      "no final newline": CLEAN.trimEnd(),
      "blank lines at the end": `${CLEAN}\n \r\n\t\n`,
      "a Ctrl-Z at the end": `${CLEAN}\x1a`,
      "spaces around each line": jsonl(ENTRIES, (entry) => `\t ${JSON.stringify(entry)}  `),
      "spaces inside the JSON": jsonl(ENTRIES, (entry) =>
        JSON.stringify(entry, null, 1).replaceAll("\n", " "),
      ),
      "its keys in another order": jsonl(ENTRIES, (entry) => JSON.stringify(entry, reversed)),
      "the header's version in quotes": CLEAN.replace('"version":3', '"version":"3"'),
      "escapes for all but ASCII": CLEAN.replace(/[^\n -~]|[<>/]/g, escaped),
      "UTF-16, as PowerShell writes it": utf16(CLEAN),
      "big-endian UTF-16": utf16(CLEAN).swap16(),
    }),
  )("%s", async ([, content]) => {
    expect(await everything(saved(content))).toEqual(await everything(saved(CLEAN)));
  });

  test("blank lines between entries, which only the line numbers show", async () => {
    const file = saved(CLEAN.replaceAll("\n", "\n\n"));
    expect(await transcript(file)).toEqual(await transcript(saved(CLEAN)));
    expect(await analyze(file)).toMatchObject({ failures: [{ ref: "e10", line: 19 }], damage: [] });
  });
});

test("a damaged file is reported, read, and left as it was", async () => {
  const content = `${CLEAN.replace(/.*"id":"e4".*/, "{oops")}{"type":"mess`;
  const file = saved(content);
  const { mtimeMs } = statSync(file);
  const { damage, totals, transcript } = await everything(file);
  expect(damage).toEqual([
    { kind: "corrupt-line", line: 4 },
    { kind: "missing-parent", line: 5 },
    { kind: "torn-line", line: 11 },
  ]);
  expect([totals.userMessages, totals.toolResults]).toEqual([1, 3]);
  expect(transcript.text).toContain(CAUSE);
  expect([readFileSync(file, "utf8"), statSync(file).mtimeMs]).toEqual([content, mtimeMs]);
});

describe.for([analyze, transcript].map((read, index) => [["analyze", "transcript"][index], read]))(
  "%s rejects",
  ([, read]) => {
    const rejects = (promise, code, text) =>
      expect(promise).rejects.toMatchObject({ code, message: expect.stringContaining(text) });

    test("what is no session, by name", async () => {
      const folder = scratchFolder();
      await rejects(read(join(folder, "absent.jsonl")), "NOT_FOUND", "absent.jsonl");
      await rejects(read(folder), "NOT_A_FILE", folder);
      await rejects(read(saved("a,b\n1,2\n", "table.csv")), "NOT_A_SESSION", "table.csv");
      await rejects(read(saved(CLEAN), { leaf: "e99" }), "LEAF_NOT_FOUND", "e99");
    });

    test.skipIf(process.platform === "win32")(
      "a pipe without waiting for it, and a file past a limit",
      async () => {
        const pipe = join(scratchFolder(), "pipe");
        execFileSync("mkfifo", [pipe]);
        await rejects(read(pipe), "NOT_A_FILE", pipe);
        const sparse = saved(CLEAN);
        truncateSync(sparse, 300 * 2 ** 20);
        await rejects(read(sparse), "LINE_TOO_LONG", "256 MiB");
        truncateSync(sparse, 4 * 2 ** 30 + 1);
        await rejects(read(sparse), "FILE_TOO_LARGE", "4 GiB");
        await rejects(read(saved(CLEAN + "1\n".repeat(5_000_000))), "FILE_TOO_LARGE", "5 million");
      },
    );

    test("a bad argument, by name", async () => {
      await rejects(read(), "INVALID_ARGUMENT", "file");
      await rejects(read("a\0b"), "INVALID_ARGUMENT", "file");
      await rejects(read("a", null), "INVALID_ARGUMENT", "options");
      await rejects(read("a", { leaf: 1 }), "INVALID_ARGUMENT", "leaf");
      await rejects(read("a", { signal: {} }), "INVALID_ARGUMENT", "signal");
    });

    test("when its signal has fired, or fires meanwhile", async () => {
      await rejects(read(saved(CLEAN), { signal: AbortSignal.abort() }), "ABORTED", "aborted");
      const controller = new AbortController();
      const reading = read(saved(CLEAN + "{}\n".repeat(4_000_000)), { signal: controller.signal });
      controller.abort();
      await rejects(reading, "ABORTED", "aborted");
    });
  },
);

test("a chain of 150,000 entries is read whole", async () => {
  const file = saved(
    jsonl(entriesOf(Array.from({ length: 150_000 }, (_, n) => user(`request ${n}.`)[0]))),
  );
  expect((await analyze(file)).totals.userMessages).toBe(150_000);
  expect((await transcript(file)).text).toMatch(
    /^\[#e2\] [\d :-]+ UTC user: request 0\.\n\[left out: [\d,]+ user messages\].*149999\.\n$/s,
  );
});

test("a 50 MB message keeps both its ends", async () => {
  const { text, estimatedTokens } = await transcript(
    saved(jsonl(entriesOf(user(`START${" word".repeat(1e7)} END`)))),
  );
  expect(text).toMatch(/START.*characters left out.*END\n$/s);
  expect(estimatedTokens).toBeLessThanOrEqual(40_000);
});

test("a session that grows meanwhile is read as it was at one moment", async () => {
  const lines = jsonl(entriesOf(Array.from({ length: 20_000 }, (_, n) => user(`request ${n}`)[0])));
  const file = saved(lines.slice(0, lines.length / 2));
  const readings = [];
  for (let end = Math.floor(lines.length / 2); end < lines.length; end += 100_003) {
    readings.push(analyze(file));
    appendFileSync(file, lines.slice(end, end + 100_003));
  }
  for (const { totals, damage } of await Promise.all(readings)) {
    expect(totals.userMessages).toBeGreaterThan(9000);
    expect([[], [{ kind: "torn-line", line: totals.userMessages + 2 }]]).toContainEqual(damage);
  }
});

test("the same file gives the same bytes, with any number of threads", () => {
  const step = (n) =>
    toolUse(
      "bash",
      { command: `node ${n % 7}.js` },
      `${"log\n".repeat(300)}Error: no ${"x".repeat(n % 40)}`,
      n % 3 === 0,
    );
  const file = saved(
    jsonl(entriesOf(user("Go."), Array.from({ length: 2000 }, (_, n) => step(n)).flat())),
  );
  const program = `const { analyze, transcript } = require("pi-debrief");
    Promise.all([analyze(process.argv[1]), transcript(process.argv[1])]).then((both) => console.log(JSON.stringify(both)));`;
  const output = (threads) =>
    execFileSync(process.execPath, ["--input-type=commonjs", "-e", program, file], {
      cwd: PACKAGE,
      env: { ...process.env, RAYON_NUM_THREADS: threads },
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    });
  const [one, ...others] = ["1", "2", "7"].map(output);
  expect(JSON.parse(one)[0].failures.length).toBeGreaterThan(600);
  expect(others).toEqual([one, one]);
});

test("a worker that is ended during a read takes nothing with it", () => {
  // Node unloads an addon with the last worker that used it, while our threads still run its code.
  const inWorker = `require("pi-debrief").analyze(require("worker_threads").workerData); process.exit();`;
  const program = `const { Worker } = require("worker_threads"), file = process.argv[1];
    new Worker(${JSON.stringify(inWorker)}, { eval: true, workerData: file })
      .on("exit", () => require("pi-debrief").analyze(file).then(({ totals }) => console.log(totals.toolCalls)));`;
  const file = saved(CLEAN + "{}\n".repeat(1_000_000));
  const args = ["--input-type=commonjs", "-e", program, file];
  expect(execFileSync(process.execPath, args, { cwd: PACKAGE, encoding: "utf8" }).trim()).toBe("4");
});
