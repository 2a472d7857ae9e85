// `analyze`, `transcript` and `scan`, as a user runs them.
import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { analyze, scan, transcript } from "pi-debrief";
import { describe, expect, test } from "vitest";
import { writeReport } from "../lessons/reports.mjs";
import { entriesOf, jsonl, user } from "../library/session-files.mjs";
import { scenario } from "../support/scenario.mjs";
import { CAUSE, failingBuild, failingSession, longSession, moved, shell } from "./shell.mjs";

const on = (date, id) => moved(failingSession(), date, { id });

describe("what is printed", () => {
  test("--json equals what the library returns, and a transcript is the library's text", async () => {
    const { run, keep, sessionsDir } = shell();
    const [file] = [keep(on("2026-03-01", "a")), keep(on("2026-03-02", "b"))];
    const printed = async (...args) => (await run(args)).stdout;
    expect(JSON.parse(await printed("analyze", file, "--json"))).toEqual(await analyze(file));
    const early = JSON.parse(await printed("analyze", file, "--json", "--leaf", "e4"));
    expect(early).toEqual(await analyze(file, { leaf: "e4" }));
    expect(early.failures).toHaveLength(1);
    expect(JSON.parse(await printed("scan", "--json"))).toEqual(await scan(sessionsDir));
    expect((await printed("transcript", file)).trimEnd()).toBe(
      (await transcript(file)).text.trimEnd(),
    );
  });

  test("analyze names the task and each cause, and a pipe gets no colour and no progress", async () => {
    const { run, keep } = shell();
    const { stdout, stderr, code } = await run(["analyze", keep(failingSession())]);
    expect({ stderr, code }).toEqual({ stderr: "", code: 0 });
    for (const part of ["Make the build pass", `3× ${CAUSE}`, "[#e4] line 4"])
      expect(stdout).toContain(part);
    expect(stdout).not.toContain("\x1b");
  });

  test("the page names a report of a newer schema, and does not show it", async () => {
    const machine = shell();
    const file = machine.keep(on("2026-03-01", "a"));
    const page = async () => {
      await machine.run(["analyze", file, "--html", "page.html"]);
      return readFileSync(join(machine.cwd, "page.html"), "utf8");
    };
    writeReport(machine, ["From the present."], { session_id: "a" });
    expect(await page()).not.toContain("needs a newer pi-debrief");
    writeReport(machine, ["From the future."], {
      session_id: "a",
      schema_version: "agent-postmortem-v2",
    });
    const html = await page();
    expect(html).toMatch(/needs a newer pi-debrief.*From the present/s);
    expect(html).not.toContain("From the future.");
  });

  test("a transcript that was shortened says so on stderr", async () => {
    const { run, keep } = shell();
    const { stdout, stderr } = await run([
      "transcript",
      keep(longSession()),
      "--max-tokens",
      "500",
    ]);
    expect(stderr).toContain("--max-tokens");
    expect(stdout.length).toBeLessThan(3000);
  });

  test("a session's escapes and secrets do not reach the terminal", async () => {
    const { run, keep } = shell();
    const text = `red\x1b[2J\x1b]0;title\x07\x9b2J ghp_${"a1B2c3D4e5F6".repeat(3)}\r`;
    const entries = entriesOf(user(text), failingBuild(`error: ${text}`));
    keep(moved(entries, "2026-03-01", { id: "a" }));
    keep(moved(entries, "2026-03-02", { id: "b" }));
    for (const args of [
      ["analyze"],
      ["analyze", "--json"],
      ["transcript"],
      ["scan"],
      ["scan", "--json"],
    ]) {
      // With colour forced on, nothing downstream strips an escape.
      const { stdout } = await run(args, { env: { CLICOLOR_FORCE: "1" } });
      const uncoloured = stdout.replace(/\p{Cc}\[\d+m/gu, "");
      expect(uncoloured).toContain("[REDACTED:");
      expect(uncoloured).not.toMatch(/[^\P{Cc}\n\t]|a1B2c3/u);
    }
  });

  test("a closed pipe ends the command quietly, and the page is still saved", async () => {
    const { start, ended, keep, cwd } = shell();
    const child = start(["analyze", keep(failingSession()), "--html", "page.html"]);
    child.stdout.destroy();
    expect(await ended(child)).toMatchObject({ code: 0, stderr: "" });
    expect(existsSync(join(cwd, "page.html"))).toBe(true);
  });
});

describe("which session", () => {
  const idOf = async (result) => JSON.parse((await result).stdout).session.id;

  test.each([
    ["its default folder", {}],
    ["the folder that its settings name", { settings: { sessionDir: "~/elsewhere" } }],
  ])("finds what real Pi saved in %s", async (_, options) => {
    const { sandbox, json } = await scenario({ project: "my app 会话", ...options });
    const { events } = await json(["Say hello"]);
    expect(await idOf(shell(sandbox).run(["analyze", "--json"]))).toBe(events[0].id);
  });

  test("by default the project's newest, and by a prefix any project's", async () => {
    const { run, keep, root } = shell();
    utimesSync(keep(on("2026-03-02", "zz-old")), 1, 1);
    utimesSync(keep(on("2026-03-01", "aa-new")), 2, 2);
    keep(on("2026-03-03", "other-1"), join(root, "other"));
    expect(await idOf(run(["analyze", "--json"]))).toBe("aa-new");
    expect(await idOf(run(["analyze", "zz", "--json"]))).toBe("zz-old");
    expect(await idOf(run(["analyze", "oth", "--json"]))).toBe("other-1");
  });
});

describe("scan", () => {
  test("covers the project, another one, all, a folder, or the recent", async () => {
    const { run, keep, root, write } = shell();
    keep(on("2026-03-01", "a"));
    keep(on("2026-03-05", "b"));
    keep(on("2026-03-09", "c"), join(root, "other"));
    write("saved/d.jsonl", jsonl(on("2026-03-10", "d")));
    const ids = async (...args) =>
      JSON.parse((await run(["scan", "--json", ...args])).stdout).sessions.map((s) => s.id);
    expect(await ids()).toEqual(["a", "b"]);
    expect(await ids("../other")).toEqual(["c"]);
    expect(await ids("--all")).toEqual(["a", "b", "c"]);
    expect(await ids("--session-dir", "saved")).toEqual(["d"]);
    expect(await ids("--all", "--since", "2026-03-04")).toEqual(["b", "c"]);
  });

  test("prints rows and recurring failures, and an unreadable file stops nothing", async () => {
    const { run, write } = shell();
    write("saved/a.jsonl", jsonl(on("2026-03-01", "first")));
    write("saved/b.jsonl", jsonl(on("2026-03-05", "second")));
    write("saved/notes.jsonl", "not JSON");
    const { stdout, stderr, code } = await run(["scan", "--session-dir", "saved"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /first +2026-03-01 00:00 +failing +6s +\$0\.75 +3 .* Make the build pass/,
    );
    expect(stdout).toContain(`6× ${CAUSE}`);
    expect(stdout).toContain("in 2 sessions, 2026-03-01 to 2026-03-05, last in second [#e8]");
    expect(stderr).toMatch(/Skipped: .*notes\.jsonl is not a session/);
  });

  test("with no session it says where else to look", async () => {
    expect(await shell().run(["scan"])).toMatchObject({
      code: 0,
      stdout: "",
      stderr: expect.stringMatching(/--all/),
    });
  });
});

describe("--html", () => {
  test("saves a page beside the usual output, in a new folder or over an older page", async () => {
    const { run, keep, cwd } = shell();
    keep(failingSession());
    for (const [command, heading] of [
      ["analyze", "Make the build pass"],
      ["scan", "1 session in project"],
    ]) {
      const { stdout, stderr } = await run([command, "--json", "--html", "out/page.html"]);
      expect(stdout).toBe((await run([command, "--json"])).stdout);
      expect(stderr).toBe(`Page saved: ${join(cwd, "out", "page.html")}\n`);
      expect(readFileSync(join(cwd, "out", "page.html"), "utf8")).toContain(`<title>${heading}`);
    }
  });

  test.each(["session.jsonl", "session.bak"])("never writes over %s", async (name) => {
    const { run, keep, write } = shell();
    keep(failingSession());
    const file = write(name, jsonl(longSession()));
    const { code, stderr } = await run(["analyze", "--html", file]);
    expect([code, readFileSync(file, "utf8")]).toEqual([2, jsonl(longSession())]);
    expect(stderr).toContain("looks like a session");
  });
});

test.each([
  [["analyze", "missing.jsonl"], 1, /missing\.jsonl does not exist\.\n.*scan --all/],
  [["analyze", "notes.txt"], 1, /notes\.txt is not a session/],
  [["analyze", "./"], 1, /is not a regular file\.\n.*scan --session-dir/],
  [
    ["analyze", "ab"],
    1,
    /starts the ids of 2 sessions\. Give more of the id.*\n {2}ab-1 .*\n {2}ab-2 /,
  ],
  [["analyze", "zz"], 1, /no session's id .* starts with it.*\n.*scan --all/],
  [["analyze"], 1, /There is no session for .*\nRun this in the folder where the agent ran/],
  [["analyze", "ab-1", "--leaf", "nope"], 1, /has no entry "nope"/],
  [["analyze", "ab-1", "--html", "."], 1, /Cannot write/],
  [["transcript", "ab-1", "--max-tokens", "many"], 2, /invalid value 'many' for '--max-tokens/],
  [["scan", "--since", "2026-02-30"], 2, /"2026-02-30" is not a date\. Write 2026-03-01/],
  [["scan", "--session-dir", "nowhere"], 1, /nowhere does not exist/],
  [["scan", "nowhere"], 1, /nowhere does not exist/],
  [["scan", ".", "--all"], 2, /cannot be used with/],
  [["analyse"], 2, /similar subcommand exists: 'analyze'/],
  [[], 2, /Usage: pi-debrief <COMMAND>/],
])("%j exits with %i, and names the cause", async (args, code, message) => {
  const { run, keep, root, write } = shell();
  for (const id of ["ab-1", "ab-2"]) keep(on("2026-03-01", id), join(root, "other"));
  write("notes.txt", "Some notes");
  expect(await run(args)).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
