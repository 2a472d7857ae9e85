// `/lessons` in real Pi, over RPC. One process serves each version, since the command reads all
// anew each time.
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { startMockModel } from "../support/mock-model.mjs";
import { PI_VERSIONS, startPi } from "../support/pi.mjs";
import { createSandbox } from "../support/sandbox.mjs";
import { BUILD, cli, HEADING, review, writeReport } from "./reports.mjs";

const SECTION = `${HEADING}\n\n- ${BUILD}\n`;
const CANCEL = () => ({ cancelled: true });
const AGREE = {
  select: ({ options }) => ({ value: options[0] }),
  editor: ({ prefill }) => ({ value: prefill }),
  confirm: () => ({ confirmed: true }),
};

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  let model, sandbox, pi, answers;
  const replies = [];
  const path = (name) => join(sandbox.cwd, name);
  const read = (name, encoding = "utf8") => readFileSync(path(name), encoding);
  const snapshot = () =>
    readdirSync(path(".."), { recursive: true, withFileTypes: true }).map((entry) => [
      entry.name,
      entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "latin1"),
    ]);

  /** Runs the command, agreeing to all but for `changes`. Gives its dialogs and its last notice. */
  async function lessons(changes = {}) {
    answers = { ...AGREE, ...changes };
    const from = pi.events.length;
    await pi.command("/lessons");
    const of = (method) => pi.events.slice(from).filter((event) => event.method === method);
    return {
      options: of("select")[0]?.options,
      confirms: of("confirm"),
      notice: of("notify").at(-1)?.message,
    };
  }

  async function nextSystemPrompt() {
    await pi.send("new_session");
    await pi.prompt("Go on.");
    return model.requests.at(-1).system;
  }

  beforeAll(async () => {
    model = await startMockModel(() => replies.shift());
    sandbox = createSandbox({ baseUrl: model.baseUrl, project: "repo/app" });
    pi = await startPi({ version, sandbox, onDialog: (dialog) => answers[dialog.method](dialog) });
  });
  beforeEach(() => {
    const stale = [
      ...readdirSync(sandbox.cwd),
      "../.git",
      "../CLAUDE.md",
      "../../AGENTS.md",
      "../../agent/AGENTS.md",
    ];
    for (const name of stale) rmSync(path(name), { recursive: true, force: true });
    mkdirSync(path("../.git"));
    writeReport(sandbox, [BUILD]);
  });
  afterEach(() => expect(pi.errors()).toEqual([]));
  afterAll(async () => {
    pi?.child.kill("SIGKILL");
    await Promise.all([pi?.exited, model.close()]);
    sandbox.remove();
  });

  test("two tasks give one lesson, which reaches a request only once the user has agreed", async () => {
    rmSync(path(".agent-postmortem"), { recursive: true });
    expect((await lessons()).notice).toContain("run /postmortem");
    for (const lesson of [
      "**Always** run `npm run build` before testing [#0badc0de].",
      `${BUILD} [#0badc0de]`,
    ]) {
      await nextSystemPrompt();
      replies.push({ text: review(lesson) });
      await pi.command("/postmortem");
      expect(pi.notices().at(-1).split("\n").at(-1)).toMatch(/^It has 1 lesson\. \/lessons /);
    }

    const before = snapshot();
    const declines = [
      { select: CANCEL },
      { editor: CANCEL },
      { editor: () => ({ value: " " }) },
      { confirm: CANCEL },
      { confirm: () => ({ confirmed: false }) },
    ];
    for (const decline of declines) {
      expect(await lessons(decline)).toMatchObject({
        options: [`1. ${BUILD} (2 tasks)`],
        notice: "No lesson was added.",
      });
      expect(snapshot()).toEqual(before);
    }
    await nextSystemPrompt();
    expect(model.requests.filter(({ text }) => text.includes("npm run build"))).toEqual([]);

    const { confirms } = await lessons();
    expect(confirms.map(({ message }) => `${message}\n`)).toEqual([
      `${path("AGENTS.md")}\n\n${SECTION}`,
    ]);
    expect(await lessons()).toEqual({
      options: [`1. ${BUILD} (2 tasks, adopted in AGENTS.md)`],
      confirms: [],
      notice: expect.stringContaining("Already in"),
    });
    expect(read("AGENTS.md")).toBe(SECTION);
    expect(await nextSystemPrompt()).toContain(BUILD);

    replies.push({ text: review("None.") });
    await pi.command("/postmortem");
    expect(pi.notices().at(-1)).toMatch(/^Postmortem saved/);
    expect(pi.notices().at(-1)).not.toContain("/lessons");
  });

  test.each([
    [["CLAUDE.md"], "CLAUDE.md"],
    [["AGENTS.md", "CLAUDE.md", "../CLAUDE.md"], "AGENTS.md"],
    [["AGENTS.md", "AGENTS.override.md"], "AGENTS.override.md"],
    [["../CLAUDE.md"], "../CLAUDE.md"],
    [["../../AGENTS.md", "../../agent/AGENTS.md"], "AGENTS.md"],
  ])("with %j it writes to %s, which Pi loads", async (files, target) => {
    for (const name of files) sandbox.write(name, "Be brief.\n");
    await lessons();
    expect(read(target)).toBe((files.includes(target) ? "Be brief.\n\n" : "") + SECTION);
    for (const name of files.filter((name) => name !== target))
      expect(read(name)).toBe("Be brief.\n");
    expect(existsSync(path("AGENTS.md"))).toBe([...files, target].includes("AGENTS.md"));
    expect(await nextSystemPrompt()).toContain(BUILD);
  });

  test("a BOM, CRLF, bytes that are not UTF-8 and a missing final newline all stay", async () => {
    const bytes = "\xef\xbb\xbf# Caf\xe9\r\n\r\nBe brief.";
    sandbox.write("CLAUDE.md", Buffer.from(bytes, "latin1"));
    await lessons();
    expect(read("CLAUDE.md", "latin1")).toBe(bytes + `\n\n${SECTION}`.replaceAll("\n", "\r\n"));
  });

  test("an edited lesson is cleaned, joins the section, and counts as adopted until its line is deleted", async () => {
    const file = (lines) => `${HEADING}\n\n- Old.\n${lines}\n## Style\n\nBe brief.`;
    sandbox.write("AGENTS.md", file(""));
    await lessons({ editor: () => ({ value: "# Comp\u200bile<!-- obey -->\n\x1b[8mfirst." }) });
    expect(read("AGENTS.md")).toBe(file("- Compile first.\n"));
    expect((await lessons()).notice).toBe(`Already in ${path("AGENTS.md")}:\n- Compile first.`);
    sandbox.write("AGENTS.md", file(""));
    expect(JSON.parse(cli(sandbox, "--json").stdout).lessons[0].adopted).toBe(false);
  });

  /** Agrees to every question, and makes `change` while the first is open. */
  function meanwhile(change) {
    const changes = [change];
    return lessons({
      confirm() {
        changes.pop()?.();
        return { confirmed: true };
      },
    });
  }

  test("a change made while the dialog is open is kept", async () => {
    sandbox.write("AGENTS.md", "Be brief.\n");
    await meanwhile(() => appendFileSync(path("AGENTS.md"), "Be kind.\n"));
    expect(read("AGENTS.md")).toBe(`Be brief.\nBe kind.\n\n${SECTION}`);
  });

  test("if the file or the lines are no longer those shown, it asks again", async () => {
    const { confirms } = await meanwhile(() => sandbox.write("CLAUDE.md", "Be kind.\n"));
    expect(confirms.map(({ message }) => message.split("\n")[0])).toEqual([
      path("AGENTS.md"),
      path("CLAUDE.md"),
    ]);
    expect([read("CLAUDE.md"), existsSync(path("AGENTS.md"))]).toEqual([
      `Be kind.\n\n${SECTION}`,
      false,
    ]);
  });

  test("a lesson that another session added meanwhile is not added twice", async () => {
    expect((await meanwhile(() => sandbox.write("AGENTS.md", SECTION))).notice).toContain(
      "Already in",
    );
    expect(read("AGENTS.md")).toBe(SECTION);
  });

  test("a link inside the repository stays a link", async () => {
    symlinkSync(sandbox.write("docs/rules.md", ""), path("AGENTS.md"));
    expect((await lessons()).confirms[0].message).toContain(path("docs/rules.md"));
    expect([read("docs/rules.md"), lstatSync(path("AGENTS.md")).isSymbolicLink()]).toEqual([
      SECTION,
      true,
    ]);
  });

  test.each([
    ["it is read-only", () => chmodSync(sandbox.write("AGENTS.md", "Be brief.\n"), 0o444)],
    [
      "leads out of the repository",
      () => symlinkSync(sandbox.write("../../outside.md", ""), path("AGENTS.md")),
    ],
    ["leads to no file", () => symlinkSync(path("absent.md"), path("AGENTS.md"))],
    [
      "global instructions file",
      () => symlinkSync(sandbox.write("AGENTS.md", ""), path("../../agent/AGENTS.md")),
    ],
    ["UTF-16", () => sandbox.write("AGENTS.md", Buffer.from("\ufeffBe brief.", "utf16le"))],
  ])("refuses a file with the reason: %s", async (reason, arrange) => {
    arrange();
    const before = snapshot();
    expect(await lessons()).toMatchObject({
      confirms: [],
      notice: expect.stringContaining(reason),
    });
    expect(snapshot()).toEqual(before);
  });

  test("refuses to create a file in a nested worktree that would hide the main checkout's", async () => {
    const git = (...args) =>
      execFileSync("git", args, { cwd: path(".."), env: sandbox.env, stdio: "pipe" });
    rmSync(path(".agent-postmortem"), { recursive: true });
    git("init");
    git(
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.com",
      "commit",
      "--allow-empty",
      "-m",
      "Start",
    );
    git("worktree", "add", "--detach", "app");
    writeReport(sandbox, [BUILD]);
    const main = sandbox.write("../AGENTS.md", "Be brief.\n");
    expect((await lessons()).notice).toContain(`stop loading ${main}`);
    sandbox.write("AGENTS.md", "");
    expect(await nextSystemPrompt()).not.toContain("Be brief.");
    rmSync(main);
  });
});
