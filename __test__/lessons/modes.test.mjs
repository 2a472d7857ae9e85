// `/lessons` with no dialogs, with no addon, and in the terminal UI.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario, tuiTest } from "../support/scenario.mjs";
import { BUILD, HEADING, writeReport } from "./reports.mjs";

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test.each(["print", "json"])(
    "in %s mode it lists the lessons on stderr, and writes nothing",
    async (mode) => {
      const world = await scenario({ version });
      const report = writeReport(world.sandbox, [BUILD]);
      world.sandbox.write(".agent-postmortem/reports/notes.md", "Notes");
      const { code, stderr } = await world[mode](["/lessons"]);
      expect(stderr).toContain(`1. ${BUILD}\n   1 task\n   ${basename(report)}`);
      expect(stderr).toContain("notes.md: it is not a postmortem report");
      expect([
        code,
        world.model.requests,
        existsSync(join(world.sandbox.cwd, "AGENTS.md")),
      ]).toEqual([0, [], false]);
    },
  );

  tuiTest("at 80 by 24 the user scrolls to a lesson, edits it and confirms", async () => {
    const { sandbox, tui } = await scenario({ version });
    const long =
      "修改数据库模型之后，务必先运行 `make migrate`，然后再运行集成测试，否则测试会读到过期的表结构而失败。";
    const report = writeReport(sandbox, [long]);
    writeReport(
      sandbox,
      Array.from({ length: 12 }, (_, index) => `Keep port ${8000 + index} free.`),
    );
    for (const _ of [1, 2]) writeReport(sandbox, [BUILD]);
    const file = sandbox.write("AGENTS.md", `- ${BUILD}\n`);
    const terminal = await tui([], { rows: 24 });

    terminal.submit("/lessons");
    const list = await terminal.waitFor("→ 1×   Keep port 8000");
    expect(list).toContain("14 lessons from 4 reports");
    expect(list).toContain(`2× ✓ ${BUILD}`);
    terminal.press("Escape");
    await terminal.waitFor("No lesson was added.");

    terminal.submit("/lessons");
    await terminal.waitFor("→ 1×");
    terminal.press("Right", "Right");
    expect(await terminal.waitFor("(14/14)")).toContain(basename(report));
    terminal.press("Enter");
    await terminal.waitFor("Edit the lesson");
    terminal.type(" Really.");
    await terminal.waitFor("Really.");
    terminal.press("Enter");
    expect(await terminal.waitFor("Add these lines")).toContain(file);
    terminal.press("Enter");
    await terminal.waitFor("Added to");
    expect(readFileSync(file, "utf8")).toBe(`- ${BUILD}\n\n${HEADING}\n\n- ${long} Really.\n`);
  });
});

test("without the addon it says how to mend that", async () => {
  const { sandbox, print } = await scenario();
  const { code, stderr } = await print(["/lessons"], {
    extensions: [sandbox.packageWithoutAddon()],
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/\/lessons failed: .*addon.*npm /s);
});
