// The library's `scan`.
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scan } from "pi-debrief";
import { expect, test } from "vitest";
import { CAUSE, failingBuild, failingSession, moved } from "../cli/shell.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { entriesOf, jsonl, scratchFolder, user } from "./session-files.mjs";

function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), Array.isArray(content) ? jsonl(content) : content);
  }
  return folder;
}

test("gives a row for each session, and the failures of two or more, the most frequent first", async () => {
  const [rare, lone] = ["error: linker `cc` not found", "fatal: not a git repository"].map((it) =>
    failingBuild(it),
  );
  const folder = folderOf({
    "z.jsonl": moved(entriesOf(user("One"), rare, lone, lone, failingBuild()), "2026-03-01", {
      id: "z",
    }),
    "deep/er/a.jsonl": moved(
      entriesOf(user("Two"), rare, failingBuild(), failingBuild()),
      "2026-03-05",
      { id: "a" },
    ),
    "README.md": "Not looked at",
  });
  const { sessions, recurring, unreadable } = await scan(folder);
  expect(unreadable).toEqual([]);
  expect(sessions).toMatchObject([
    {
      id: "z",
      title: "One",
      startedAt: "2026-03-01T00:00:00.000Z",
      durationMs: 8000,
      cost: 1,
      failures: 4,
      resets: 0,
    },
    { id: "a", path: join(folder, "deep", "er", "a.jsonl"), failures: 3 },
  ]);
  const [firstAt, lastAt] = ["2026-03-01T00:00:08.000Z", "2026-03-05T00:00:06.000Z"];
  expect(recurring).toMatchObject([
    {
      cause: CAUSE,
      count: 3,
      sessions: 2,
      firstAt,
      lastAt,
      example: { path: sessions[1].path, ref: "e8", line: 8 },
    },
    { cause: "error: linker `cc` not found", count: 2 },
  ]);
});

test("a title passes over a greeting", async () => {
  const { sessions } = await scan(
    folderOf({ "a.jsonl": entriesOf(user("hi"), user("Make the build pass")) }),
  );
  expect(sessions[0].title).toBe("Make the build pass");
});

test("a reset's child is named by the task, unless the user sent something else", async () => {
  const stored = join(PACKAGE, "__test__", "fixtures", "0.1.0", "sessions");
  const lines = readFileSync(join(stored, readdirSync(stored).sort().at(-1)), "utf8").split("\n");
  const sent = lines.findIndex((line) => line.includes('"role":"user"'));
  const other = JSON.stringify({
    ...JSON.parse(lines[sent]),
    message: { role: "user", content: "Write the docs" },
  });
  const titleOf = async (lines) =>
    (await scan(folderOf({ "a.jsonl": lines.join("\n") }))).sessions[0].title;
  expect(await titleOf(lines)).toMatch(/^After a reset: Invoice INV-1042 is one cent more/);
  expect(await titleOf(lines.slice(0, sent))).toBe(await titleOf(lines));
  expect(await titleOf(lines.with(sent, other))).toBe("Write the docs");
});

test("a fork's copied history counts once, and in the fork once the parent is gone", async () => {
  const longer = entriesOf(
    user("Make the build pass"),
    ...Array.from({ length: 4 }, () => failingBuild()),
  );
  const folder = folderOf({
    "parent.jsonl": moved(failingSession(), "2026-03-01", { id: "parent" }),
    "fork.jsonl": moved(longer, "2026-03-01", { id: "fork", parentSession: "/moved/parent.jsonl" }),
  });
  const counts = async () =>
    Object.fromEntries(
      (await scan(folder)).sessions.map(({ id, failures, cost }) => [id, [failures, cost]]),
    );
  expect(await counts()).toEqual({ parent: [3, 0.75], fork: [1, 0.25] });
  rmSync(join(folder, "parent.jsonl"));
  expect(await counts()).toEqual({ fork: [4, 1] });
});

test.skipIf(process.platform === "win32")(
  "an unreadable file is listed, and a link adds nothing twice",
  async () => {
    const folder = folderOf({ "good.jsonl": failingSession(), "other.jsonl": '{"log":"line"}\n' });
    symlinkSync(folder, join(folder, "loop"));
    symlinkSync("good.jsonl", join(folder, "twin.jsonl"));
    symlinkSync("gone", join(folder, "dangling.jsonl"));
    const { sessions, unreadable } = await scan(folder);
    expect(sessions).toHaveLength(1);
    expect(unreadable).toMatchObject([
      { path: join(folder, "dangling.jsonl"), code: "NOT_FOUND" },
      { path: join(folder, "other.jsonl"), code: "NOT_A_SESSION" },
    ]);
  },
);

test("`since` is a Date, a date or an age, and keeps a session that was still going on", async () => {
  const folder = folderOf({
    "old.jsonl": moved(failingSession(), "2020-03-01", { id: "old" }),
    "new.jsonl": moved(failingSession(), new Date(Date.now() - 3 * 86_400_000).toISOString(), {
      id: "new",
    }),
  });
  const ids = async (since) => (await scan(folder, { since })).sessions.map(({ id }) => id);
  expect(await ids(new Date("2020-03-01T00:00:05Z"))).toEqual(["old", "new"]);
  expect([await ids("2020-03-03"), await ids("1w"), await ids("2d")]).toEqual([
    ["new"],
    ["new"],
    [],
  ]);
});

test.each([
  ["missing", {}, "NOT_FOUND"],
  ["a.jsonl", {}, "UNREADABLE"],
  [".", { since: "last week" }, "INVALID_ARGUMENT"],
  [".", { since: new Date(Number.NaN) }, "INVALID_ARGUMENT"],
  [".", { signal: AbortSignal.abort() }, "ABORTED"],
])("%s with %j rejects with %s", async (name, options, code) => {
  await expect(
    scan(join(folderOf({ "a.jsonl": failingSession() }), name), options),
  ).rejects.toMatchObject({ code });
});
