// The largest inputs, in a process whose memory and CPU time are capped. Only Linux counts all
// memory against the cap.
import { spawnSync } from "node:child_process";
import { appendFileSync, statSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PACKAGE } from "../support/sandbox.mjs";
import { entriesOf, jsonl, saved, toolUse, user } from "./session-files.mjs";

const START = jsonl(entriesOf(user("THE-TASK")));
const CAPPED = 'ulimit -d 350000; ulimit -t 60; exec "$@"';

/** What `expression` gives for `file` with 350 MB of memory, or the code that it rejects with. */
function capped(expression, file) {
  const program = `const { analyze, transcript } = require("pi-debrief"), file = process.argv[1];
    ${expression}.catch((error) => error.code ?? error.name).then((result) => console.log(JSON.stringify(result)));`;
  const node = [process.execPath, "--input-type=commonjs", "-e", program, file];
  const env = { ...process.env, RAYON_NUM_THREADS: "2" };
  const { stdout, stderr, status } = spawnSync("sh", ["-c", CAPPED, "sh", ...node], {
    cwd: PACKAGE,
    env,
  });
  return status === 0 ? JSON.parse(stdout) : `It died: ${stderr}`;
}

describe.runIf(process.platform === "linux")("under a cap on memory", () => {
  test("reading 400 MB whole fails, so the cap holds", () => {
    const file = saved(START);
    truncateSync(file, 400e6);
    expect(capped("require('fs/promises').readFile(file).then(() => 'read')", file)).toBe(
      "RangeError",
    );
  });

  test("5,000 calls at once take turns", () => {
    const all = "Promise.all(Array.from({ length: 5000 }, () => transcript(file)))";
    expect(capped(`${all}.then((results) => results.length)`, saved(START))).toBe(5000);
  });

  test("a session of 700 MB is read to its end", () => {
    const file = saved(START);
    const steps = toolUse("read", { path: "a.txt" }, "a line of text\n".repeat(900));
    let line = 2;
    const append = (messages) =>
      appendFileSync(
        file,
        jsonl(
          messages.map((message) => ({
            type: "message",
            parentId: `e${line}`,
            id: `e${++line}`,
            message,
          })),
        ),
      );
    while (statSync(file).size < 700e6) append(Array(1000).fill(steps).flat());
    append(toolUse("bash", { command: "make" }, "error: THE-LAST-FAILURE", true));
    expect(capped("analyze(file).then(({ failures }) => failures)", file)).toMatchObject([
      { line },
    ]);
    expect(capped("transcript(file).then(({ text }) => text)", file)).toMatch(
      /THE-TASK.*THE-LAST-FAILURE/s,
    );
  });

  test.for([
    ["a line over 256 MiB", "LINE_TOO_LONG", START, 4 * 2 ** 30],
    ["a file over 4 GiB", "FILE_TOO_LARGE", START, 4 * 2 ** 30 + 1],
    ["5 million lines that are no entries", "FILE_TOO_LARGE", START + "1\n".repeat(5e6)],
    ["a large file of something else", "NOT_A_SESSION", "a,b\n".repeat(2e5), 4 * 2 ** 30],
  ])("%s is refused as %s", ([, code, start, size]) => {
    const file = saved(start);
    if (size) truncateSync(file, size);
    expect(capped("analyze(file)", file)).toBe(code);
  });
});
