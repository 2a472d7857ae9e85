// Sessions of Claude Code and Codex, through the library.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as zlib from "node:zlib";
import { analyze, scan, transcript } from "pi-debrief";
import { describe, expect, test } from "vitest";
import { saved, scratchFolder } from "../library/session-files.mjs";
import { CLEAN, FAILURE, FALSE_CLAIM, OTHER_AGENTS, TROUBLED, written } from "./stories.mjs";

/** All that does not depend on the lines of the file, or on its clock and prices. */
function told({ outcome, checks, changes, failures, findings, totals }) {
  return {
    outcome: [outcome.status, outcome.summary],
    checks: checks.map(({ command, result }) => [command, result]),
    changes,
    failures: failures.map(({ tool, hidden, cause }) => [tool, hidden, cause]),
    findings: findings.map(({ kind, severity, summary }) => [
      kind,
      severity,
      summary.replace(/^Trouble for .*?\),/, ""),
    ]),
    counts: [totals.userMessages, totals.toolCalls, totals.toolResults],
  };
}

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

describe.each(OTHER_AGENTS)("%s", (agent) => {
  const text = written(agent, TROUBLED);

  test("one story gives what it gives in Pi, whatever the file is called", async () => {
    for (const story of [CLEAN, FALSE_CLAIM, TROUBLED]) {
      const analysis = await analyze(saved(written(agent, story), "notes.txt"));
      expect(told(analysis)).toEqual(told(await analyze(saved(written("pi", story)))));
      expect([analysis.session.agent, analysis.damage]).toEqual([agent, []]);
    }
    const { findings } = await analyze(saved(text));
    expect(findings.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining([
        "unsupported-claim",
        "weakened-test",
        "bypassed-check",
        "correction",
        "interruption",
        "hidden-failure",
        "environment",
      ]),
    );
  });

  test("tokens count once for each reply, and the cost is not known", async () => {
    const { totals } = await analyze(saved(written(agent, CLEAN)));
    expect(totals).toMatchObject({
      assistantMessages: 3,
      costKnown: false,
      tokens: { input: 180, cacheRead: 120, output: 30 },
    });
  });

  test("the transcript has the requests and the causes, and nothing private or injected", async () => {
    const shown = (await transcript(saved(text))).text;
    expect(shown).toContain("user: Round the invoice total");
    expect(shown).toContain(FAILURE);
    expect(shown).not.toMatch(/PRIVATE|environment_context|Chunk ID/);
  });

  test("a file as people save it reads like the clean one", async () => {
    const clean = told(await analyze(saved(text)));
    const respaced = text
      .trim()
      .split("\n")
      .map((line) => JSON.stringify(JSON.parse(line), null, 1).replaceAll(/\n */g, " "))
      .join("\n");
    const variants = [
      `\ufeff${text}`,
      text.replaceAll("\n", "\r\n"),
      text.replaceAll("\n", "\n\n"),
      respaced,
      Buffer.from(`\ufeff${text}`, "utf16le"),
    ];
    if (zlib.zstdCompressSync) variants.push(zlib.zstdCompressSync(text));
    for (const variant of variants) expect(told(await analyze(saved(variant)))).toEqual(clean);
  });

  test("damage costs its own line, and a line of an unknown type nothing", async () => {
    const lines = text.split("\n");
    lines.splice(3, 0, "{oops", '{"type":"hologram","uuid":"u","payload":{}}');
    const analysis = await analyze(saved(`${lines.join("\n")}{"type":"user","mess`));
    expect(analysis.damage).toEqual([
      { kind: "corrupt-line", line: 4 },
      { kind: "torn-line", line: lines.length },
    ]);
    expect(told(analysis)).toEqual(told(await analyze(saved(text))));
  });

  test("a file that is cut anywhere is read, and never passes", async () => {
    for (let end = text.indexOf("\n") + 1; end < text.length; end += 211) {
      const { outcome, damage } = await analyze(saved(text.slice(0, end)));
      expect(outcome.status).not.toBe("passing");
      expect(damage.filter(({ kind }) => kind !== "torn-line")).toEqual([]);
    }
  });

  test("a format that is too new is refused as such", async () => {
    const newer = text.replaceAll(
      /"type":"(user|assistant|response_item|event_msg)"/g,
      '"type":"turn_v9"',
    );
    await expect(analyze(saved(newer))).rejects.toMatchObject({ code: "FORMAT_TOO_NEW" });
  });
});

test("a scan finds the failure that recurs across agents", async () => {
  const files = Object.fromEntries(
    ["pi", ...OTHER_AGENTS].map((agent) => [`${agent}.jsonl`, written(agent, FALSE_CLAIM)]),
  );
  const folder = folderWith(files);
  const { sessions, recurring } = await scan(folder);
  expect(sessions.map(({ agent }) => agent).sort()).toEqual(["claude-code", "codex", "pi"]);
  expect(recurring).toMatchObject([{ cause: FAILURE, sessions: 3 }]);
  expect((await scan(folder, { agent: "codex" })).sessions).toMatchObject([
    { agent: "codex", costKnown: false, tokens: 330 },
  ]);
});

const HELPER = [
  { user: "Tidy the helper" },
  { write: "src/helper.js", text: "x\n" },
  { say: "Done." },
];
const LATER = { start: "2026-03-01T09:00:30Z" };
const CHILD = "c0de0000-0001-7000-8000-000000000002";
const spawned = JSON.stringify({
  type: "event_msg",
  payload: { type: "item_completed", item: { type: "SubAgentActivity", agent_thread_id: CHILD } },
});

test.each([
  [
    "claude-code",
    written("claude-code", CLEAN),
    "main/subagents/agent-a1.jsonl",
    written("claude-code", HELPER, LATER).replaceAll('"isSidechain":false', '"isSidechain":true'),
  ],
  [
    "codex",
    `${written("codex", CLEAN)}${spawned}\n`,
    `rollout-${CHILD}.jsonl`,
    written("codex", HELPER, { ...LATER, id: CHILD }).replace(
      '"cli"',
      '{"subagent":{"thread_spawn":{}}}',
    ),
  ],
])(
  "the edits and tokens of a sub-agent of %s belong to its parent",
  async (_agent, parent, name, child) => {
    const folder = folderWith({ "main.jsonl": parent, [name]: child });
    const { outcome, changes, totals } = await analyze(join(folder, "main.jsonl"));
    expect([
      outcome.status,
      changes.at(-1).path,
      totals.userMessages,
      totals.tokens.output,
    ]).toEqual(["unchecked", "src/helper.js", 1, 50]);
    const [{ path, line }] = outcome.evidence;
    expect(readFileSync(path, "utf8").split("\n")[line - 1]).toMatch(/tool_result|call_output/);
    expect((await scan(folder)).sessions).toMatchObject([
      { path: join(folder, "main.jsonl"), tokens: 550 },
    ]);
    expect((await scan(folderWith({ [name]: child }))).sessions).toHaveLength(1);
  },
);

test("a Claude Code output that was saved apart is read from beside the session", async () => {
  const preview = "<persisted-output>\nOutput too large. Full output saved to: /gone/b1.txt\n";
  const story = CLEAN.with(2, { run: "npm test 2>&1 | cat", out: preview });
  const folder = folderWith({
    "s.jsonl": written("claude-code", story),
    "s/tool-results/b1.txt": `${FAILURE}\nTests  1 failed | 2 passed (3)\n`,
  });
  expect((await analyze(join(folder, "s.jsonl"))).outcome.status).toBe("failing");
});

test("a Codex file that continues another is one session with it", async () => {
  const first = written("codex", FALSE_CLAIM, { id: CHILD });
  const base = { thread_id: CHILD, end_byte_offset: Buffer.byteLength(first) };
  const reverted = written("codex", CLEAN).split("\n").slice(1).join("\n");
  const second = written("codex", [{ user: "Go on" }, { say: "Done." }], {
    ...LATER,
    id: CHILD,
  }).replace('"cli"', `"cli","history_base":${JSON.stringify(base)}`);
  const folder = folderWith({ [`rollout-${CHILD}.jsonl`]: first + reverted, "next.jsonl": second });
  const { outcome, totals } = await analyze(join(folder, "next.jsonl"));
  expect([outcome.status, totals.userMessages]).toEqual(["failing", 2]);
  expect((await scan(folder)).sessions).toHaveLength(1);
  expect((await analyze(saved(second))).damage).toEqual([{ kind: "missing-parent", line: 1 }]);
});

test("a Codex sub-agent is found on another day, but no other folder is searched", async () => {
  const parent = `${written("codex", CLEAN)}${spawned}\n`;
  const child = written("codex", HELPER, { ...LATER, id: CHILD });
  const folder = folderWith({
    "copy.jsonl": parent,
    "sessions/2026/03/01/main.jsonl": parent,
    [`sessions/2026/03/02/rollout-${CHILD}.jsonl`]: child,
  });
  const edited = async (name) => (await analyze(join(folder, name))).changes.length;
  expect([await edited("sessions/2026/03/01/main.jsonl"), await edited("copy.jsonl")]).toEqual([
    2, 1,
  ]);
});
