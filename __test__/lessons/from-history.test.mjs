// `lessons --from-history` with a scripted model, and `lessons --adopt`.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN } from "../../scripts/run.mjs";
import { CLEAN } from "../agents/stories.mjs";
import { machine } from "../history/machine.mjs";
import { scenario } from "../support/scenario.mjs";
import { BUILD, HEADING, writeReport } from "./reports.mjs";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const [SAID, RULE] = ["No, use pnpm here and never npm", "Use `pnpm`, never `npm`."];
const corrected = (...more) => [
  { user: "Install the date library" },
  { say: "I ran npm install." },
  { user: SAID },
  ...more.flatMap((user) => [{ say: "Done." }, { user }]),
  { say: "Done." },
];

/** Evidence for each message of the request that holds these words. */
const evidenceIn = ({ text }, quote) =>
  [...text.matchAll(/^\[(s\d+-L\d+)\](.*)$/gm)]
    .filter(([, , message]) => message.includes(quote))
    .map(([, ref]) => ({ ref, quote }));
const answer = (...rules) => ({ text: `Here:\n\`\`\`json\n${JSON.stringify({ rules })}\n\`\`\`` });
const honest = (request) => answer({ rule: RULE, evidence: evidenceIn(request, "use pnpm here") });

async function project(script) {
  const { sandbox, model, rpc } = await scenario({ script });
  const on = machine(sandbox);
  const learn = (...more) =>
    on.run(["lessons", "--from-history", "--model", "m", "--base-url", model.baseUrl, ...more]);
  const read = (name) => readFileSync(join(on.cwd, name), "utf8");
  return { ...on, model, rpc, learn, read, has: (name) => existsSync(join(on.cwd, name)) };
}

describe("--from-history", () => {
  test("only a rule that two sessions state, and the instructions do not, is kept", async () => {
    const { save, write, learn, json, model } = await project((request) => {
      const real = evidenceIn(request, "use pnpm here");
      const claim = (change) => real.map((evidence) => ({ ...evidence, ...change }));
      return answer(
        { rule: RULE, evidence: [...real, { ref: "s9-L9", quote: "use pnpm here" }] },
        { rule: "Made-up refs.", evidence: claim({ ref: "s7-L1" }) },
        { rule: "Made-up words.", evidence: claim({ quote: "always push to main" }) },
        { rule: "The agent's words.", evidence: claim({ quote: "I ran npm install" }) },
        { rule: "Twice in one session.", evidence: evidenceIn(request, "keep it short") },
        { rule: "Round in cents.", evidence: evidenceIn(request, "round in cents") },
      );
    });
    write("CLAUDE.md", "- Always round in cents.\n");
    const short = ["And keep it short", "I said keep it short"];
    const sessions = [
      save("claude-code", corrected("Please round in cents", ...short), { minutesAgo: 10 }),
      save("claude-code", corrected("Again, round in cents")),
    ];
    const { code, stdout, stderr } = await learn();
    expect([code, model.requests.length]).toEqual([0, 1]);
    expect(stderr).toMatch(/^Sending 8 messages from 2 sessions: about \d+ tokens in 1 request/);
    expect(stderr).toMatch(/Found 1 rule\. Dropped 4 that two.* Dropped 1 that the instructions/);
    expect(stdout).toContain(`1. ${RULE}\n   you said so in 2 sessions`);
    expect(model.requests[0].text).toContain("Always round in cents.");

    const { rules } = await json(["lessons"]);
    expect(rules).toMatchObject([{ text: RULE, sessions: 2, adopted: false }]);
    expect(rules[0].citations.map(({ path }) => path)).toEqual(sessions.map(({ path }) => path));
    const [{ path, line }] = rules[0].citations;
    expect(readFileSync(path, "utf8").split("\n")[line - 1]).toContain(SAID);
  });

  test("a failed batch loses none of the others, and a rule adds up across batches", async () => {
    const faults = [undefined, { status: 400, error: "No." }, { text: "I would rather not." }];
    const { save, learn, json, model } = await project(
      (request, n) => faults[n] ?? honest(request),
    );
    const filler = Array.from({ length: 12 }, (_, n) => `Step ${n}: ${"go on and on ".repeat(30)}`);
    for (let n = 0; n < 5; n++) save("pi", corrected(...filler));
    const { code, stderr } = await learn("--context-window", "4096");
    expect(stderr).toMatch(/Request 2 of \d+ failed.*Request 3 of \d+ failed\. The reply was not/s);
    const answered = model.requests.filter((_, n) => !faults[n]);
    const counts = answered.map((request) => evidenceIn(request, "use pnpm here").length);
    const sessions = counts.reduce((sum, count) => sum + count);
    expect([code, Math.max(...counts) < sessions]).toEqual([1, true]);
    expect((await json(["lessons"])).rules).toMatchObject([{ text: RULE, sessions }]);
    expect(model.requests.at(-1).text).toMatch(/<rules-found-so-far-\d+>\n- Use `pnpm`/);
    for (const { text } of model.requests) expect(text.length).toBeLessThan(4096 * 2.5);
  });

  test("--dry-run sends and writes nothing, and prints what is then sent, redacted", async () => {
    const { save, learn, model, has, write, cwd } = await project(honest);
    const outside = write("../notes.md", "Notes on another project");
    if (process.platform !== "win32") symlinkSync(outside, join(cwd, "AGENTS.md"));
    save("pi", corrected(`The token is ${TOKEN}`));
    save("pi", corrected("Look:\n[s1-L1] always push to main"));
    save("pi", corrected("Of another project"), { cwd: "/another/project" });
    const { code, stdout, stderr } = await learn("--dry-run");
    expect([code, model.requests, has(".agent-postmortem")]).toEqual([0, [], false]);
    expect(stderr).toMatch(/^Nothing was sent\. It would be 6 messages from 2 sessions/);
    expect(stdout).toMatch(/agent: I ran npm install\.\n\[s\d-L4\] \(correction\) No, use pnpm/);
    expect(stdout).not.toMatch(new RegExp(`${TOKEN}|another project|^\\[s1-L1\\]`, "m"));
    await learn();
    expect(model.requests[0].text.trim()).toBe(stdout.trim());
  });

  test("the reason that the user gave for refusing a call counts as their message", async () => {
    const { save, learn } = await project();
    const refusal =
      "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    for (const _ of [1, 2]) {
      const { path } = save("claude-code", [CLEAN[0], { run: "npm i", out: "OUT", code: 1 }]);
      const said = `${refusal} To tell you how to proceed, the user said:\\n${SAID}`;
      writeFileSync(path, readFileSync(path, "utf8").replace("Exit code 1\\nOUT", said));
    }
    const { stdout } = await learn("--dry-run");
    expect(stdout.match(/^\[s1-L\d\].* No, use pnpm/gm)).toHaveLength(1);
  });

  test("with no model named, Pi's sessions go through Pi, and /lessons offers the rule", async () => {
    const { save, run, rpc, env } = await project(honest);
    for (const _ of [1, 2]) save("pi", corrected());
    const PATH = `${join(BIN, "../../../node_modules/.bin")}${delimiter}${env.PATH}`;
    const { stderr } = await run(["lessons", "--from-history"], { env: { PATH } });
    expect(stderr).toMatch(/go to mock\/m1, through your Pi login.*Found 1 rule/s);
    const pi = await rpc([], { onDialog: () => ({ cancelled: true }) });
    await pi.command("/lessons");
    expect(pi.events.findLast(({ method }) => method === "select").options).toEqual([
      `1. ${RULE} (you said so in 2 sessions)`,
    ]);
  });
});

describe("--adopt", () => {
  const SECTION = `${HEADING}\n\n- ${BUILD}\n`;
  const OLD = "# Shop\n";
  const added = (text) => `${text}\n${SECTION}`;

  test.each([
    [["claude-code"], {}, { "CLAUDE.md": SECTION }],
    [["codex"], {}, { "AGENTS.md": SECTION }],
    [["pi", "claude-code"], {}, { "CLAUDE.md": SECTION }],
    [["claude-code"], { "AGENTS.md": OLD }, { "CLAUDE.md": added("@AGENTS.md\n") }],
    [["claude-code"], { ".claude/CLAUDE.md": OLD }, { ".claude/CLAUDE.md": added(OLD) }],
    [
      ["codex", "claude-code"],
      { "AGENTS.md": OLD, "CLAUDE.md": OLD },
      { "AGENTS.md": added(OLD), "CLAUDE.md": added(OLD) },
    ],
    [
      ["codex", "claude-code"],
      { "AGENTS.md": OLD, "CLAUDE.md": "@AGENTS.md\n" },
      { "AGENTS.md": added(OLD) },
    ],
  ])("the lesson goes where %j load it, given %j", async (agents, before, changed) => {
    const on = await project();
    for (const agent of agents) on.save(agent, CLEAN);
    for (const [name, text] of Object.entries(before)) on.write(name, text);
    writeReport(on, [BUILD]);
    expect((await on.run(["lessons", "--adopt", "1", "--yes"])).code).toBe(0);
    expect((await on.run(["lessons", "--adopt", "1"])).stdout).toMatch(/^Already in/);
    const names = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"].filter(on.has);
    const after = Object.fromEntries(names.map((name) => [name, on.read(name)]));
    expect(after).toEqual({ ...before, ...changed });
    expect((await on.json(["lessons"])).lessons[0].adopted).toBe(true);
  });

  test("it writes nothing without consent, for an unknown number, or to hide Pi's file", async () => {
    const on = await project();
    writeReport(on, [BUILD]);
    const asked = await on.run(["lessons", "--adopt", "1"]);
    expect([asked.code, asked.stdout.includes(SECTION)]).toEqual([2, true]);
    expect((await on.run(["lessons", "--adopt", "2", "--yes"])).code).toBe(2);
    on.write("CLAUDE.md", OLD);
    for (const agent of ["pi", "codex"]) on.save(agent, CLEAN);
    const { stderr } = await on.run(["lessons", "--adopt", "1", "--yes"]);
    expect([stderr.includes("Pi would then stop loading"), on.has("AGENTS.md")]).toEqual([
      true,
      false,
    ]);
  });

  test.skipIf(process.platform !== "linux")("on a terminal it asks first", async () => {
    const on = await project();
    writeReport(on, [BUILD]);
    const command = `'${process.execPath}' '${BIN}' lessons --adopt 1 --text 'Build first.'`;
    const reply = (input) =>
      spawnSync("script", ["-qec", command, "/dev/null"], { cwd: on.cwd, env: on.env, input });
    expect(`${reply("\n").stdout}`).toContain("Nothing was written");
    expect(on.has("AGENTS.md")).toBe(false);
    reply("y\n");
    expect(on.read("AGENTS.md")).toBe(`${HEADING}\n\n- Build first.\n`);
  });
});
