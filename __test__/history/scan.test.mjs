// What a scan adds to its counts: fixes, tasks, copies and damage.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { analyze, scan } from "pi-debrief";
import { expect, test } from "vitest";
import { OTHER_AGENTS, written } from "../agents/stories.mjs";
import { failingBuild, failingSession, moved, shell } from "../cli/shell.mjs";
import { entriesOf, jsonl, scratchFolder, user } from "../library/session-files.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { LESSON, mendedSession, NO_TABLE, PASSED } from "./migrations.mjs";

const STORY = [
  { user: "Add a due date" },
  { run: "npm test", out: NO_TABLE, code: 1 },
  { run: "git status", out: "nothing to commit" },
  { run: "npm run migrate", out: "done" },
  { run: "npm test", out: PASSED },
];

function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const on = (day, entries, fields) =>
  jsonl(moved(entries, `2026-03-0${day}`, { id: `day-${day}`, ...fields }));

test("a recurring failure has its cost and its fix, and the advice opens with them", async () => {
  const files = [1, 2, 3].map((day) => [`${day}.jsonl`, on(day, mendedSession())]);
  const { recurring, advice, sessions } = await scan(folderOf(Object.fromEntries(files)));
  expect(recurring).toMatchObject([{ callsSpent: 6, cost: 1.5, timeMs: 12_000 }]);
  expect(recurring[0].fix).toEqual({ command: "npm run migrate", sessions: 3 });
  expect(advice).toMatchObject([{ kind: "fix", path: sessions[2].path }]);
  expect(advice[0].text).toContain("6 calls, $1.50, 12s");
});

test("sessions of all three agents vote for one fix, and each gives lessons", async () => {
  const { cwd, root, run, keep } = shell();
  keep(moved(mendedSession(), "2026-03-01", { id: "pi" }));
  const folders = {
    "claude-code": join(root, ".claude", "projects", cwd.replace(/[^a-z0-9]/gi, "-")),
    codex: join(root, ".codex", "sessions"),
  };
  for (const agent of OTHER_AGENTS) {
    mkdirSync(folders[agent], { recursive: true });
    writeFileSync(join(folders[agent], `${agent}.jsonl`), written(agent, STORY, { cwd }));
  }
  const { stdout } = await run(["scan", "--agent", "all"]);
  expect(stdout).toMatch(/^1\. Run `npm run migrate`.* worked in 3 sessions.* cost 8 calls/);
  expect((await run(["lessons"])).stdout).toContain(`1. ${LESSON}\n   computed, worked in 3`);
});

test.each(["pi", ...OTHER_AGENTS])("a copied session of %s counts once", async (agent) => {
  const [whole, start] = [written(agent, STORY), written(agent, STORY.slice(0, 2))];
  const folder = folderOf({ "a.jsonl": start, "b.jsonl": whole, "c.jsonl": whole });
  const { sessions, recurring } = await scan(folder);
  expect(recurring).toEqual([]);
  expect(sessions).toMatchObject([{ path: join(folder, "b.jsonl"), toolCalls: 4, failures: 1 }]);
  expect(sessions[0].copies).toEqual([join(folder, "a.jsonl"), join(folder, "c.jsonl")]);
});

test("two sessions that only share an id both count", async () => {
  const [a, b] = [1, 2].map((day) => on(day, failingSession(), { id: "fixed" }));
  expect((await scan(folderOf({ "a.jsonl": a, "b.jsonl": b }))).sessions).toHaveLength(2);
});

test("a fork's copied history counts once, even when no header leads to its ancestor", async () => {
  const longer = entriesOf(user("Make the build pass"), ...[1, 2, 3, 4].map(() => failingBuild()));
  const { sessions } = await scan(
    folderOf({
      "first.jsonl": on(1, failingSession()),
      "third.jsonl": on(1, longer, { id: "third", parentSession: "/gone/second.jsonl" }),
    }),
  );
  expect(sessions.map(({ failures }) => failures)).toEqual([3, 1]);
});

test("the command names copies and damaged lines, and the JSON has them all", async () => {
  const { run, write } = shell();
  const lines = on(1, failingSession()).split("\n");
  lines.splice(2, 0, "oops");
  lines.splice(5, 0, "{]");
  const [file, copy] = ["a", "b"].map((name) => write(`saved/${name}.jsonl`, lines.join("\n")));
  const { stderr, code } = await run(["scan", "--session-dir", "saved"]);
  expect([code, ...stderr.trim().split("\n")]).toEqual([
    0,
    `Counted once: ${copy} is a copy of ${file}.`,
    expect.stringMatching(/^Damaged: .*a\.jsonl has 2 damaged lines: line 3 \(.*\), line 6 \(/),
  ]);
  const { sessions } = await scan(join(file, ".."));
  expect(sessions).toMatchObject([{ damagedLines: 2, damage: (await analyze(file)).damage }]);
});

test("a chain of resets is one task, unless the user went back to work in the parent", async () => {
  const stored = join(PACKAGE, "__test__", "fixtures", "0.1.0", "sessions");
  const names = readdirSync(stored).sort();
  const { run, write, cwd } = shell();
  const texts = names.map((name) => readFileSync(join(stored, name), "utf8"));
  const [parent, child] = names.map((name, at) => write(`saved/${name}`, texts[at]));
  const tableRows = async () =>
    (await run(["scan", "--session-dir", "saved"])).stdout.match(/^\S+ +\d{4}-\d\d-.*$/gm);

  const { sessions } = await scan(join(cwd, "saved"));
  expect(sessions).toMatchObject([{ path: parent, continuedIn: child, resets: 1 }, {}]);
  const { outcome } = await analyze(child);
  expect(sessions[1].outcome).toBe(outcome.status);
  const failures = sessions[0].failures + sessions[1].failures;
  expect(await tableRows()).toEqual([
    expect.stringMatching(`${outcome.status} .* ${failures} +\\d+ +1  Invoice INV-1042`),
  ]);

  const { id, timestamp } = JSON.parse(texts[0].trim().split("\n").at(-1));
  const again = { type: "message", id: "again", parentId: id, timestamp, message: user("Go")[0] };
  write(`saved/${names[0]}`, texts[0] + jsonl([again]));
  expect(await tableRows()).toHaveLength(2);
});
