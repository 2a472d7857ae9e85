import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createSandbox } from "../support/sandbox.mjs";
import { BUILD, cli, writeReport } from "./reports.mjs";

function project() {
  const sandbox = createSandbox({});
  onTestFinished(sandbox.remove);
  return sandbox;
}

test("ranks lessons by tasks, names their reports and marks the adopted", () => {
  const sandbox = project();
  const reworded = "Before testing, always run `npm run build`.";
  const older = writeReport(sandbox, [`${reworded} [#a1b2c3d4]`]);
  const newer = writeReport(sandbox, [BUILD]);
  for (const session_id of ["parent", "child"]) {
    writeReport(sandbox, ["不要手动修改生成的文件。"], {
      session_id,
      session_ids: ["parent", session_id],
    });
  }
  writeReport(sandbox, ["Trust a failed review."], { status: "failed" });
  const rules = sandbox.write("CLAUDE.md", "# 规则\n\n- 切勿手动修改生成文件\n");

  const { lessons, completedReports, skipped } = JSON.parse(
    cli({ ...sandbox, cwd: sandbox.root }, "project", "--json").stdout,
  );
  expect([completedReports, skipped]).toEqual([4, []]);
  expect(lessons).toMatchObject([
    {
      text: BUILD,
      tasks: 2,
      adopted: false,
      reports: [
        { path: newer, text: BUILD },
        { path: older, text: reworded },
      ],
    },
    {
      tasks: 1,
      adopted: true,
      adoptedAs: { path: rules, text: "切勿手动修改生成文件" },
      reports: [{}, {}],
    },
  ]);
  const { stdout, status } = cli(sandbox);
  expect(status).toBe(0);
  expect(stdout).toContain(
    `1. ${BUILD}\n   2 tasks\n   ${basename(newer)}\n   ${basename(older)}\n`,
  );
  expect(stdout).toContain("1 task, adopted in CLAUDE.md");
});

test("a report that was saved again with a BOM and CRLF, or as UTF-16, gives the same lessons", () => {
  const sandbox = project();
  const path = writeReport(sandbox, [`${BUILD}\n  It is quick.`, "Pin the compiler."]);
  const [text, expected] = [readFileSync(path, "utf8"), cli(sandbox, "--json").stdout];
  expect(JSON.parse(expected).lessons).toHaveLength(2);
  for (const encoding of ["utf8", "utf16le"]) {
    writeFileSync(path, `\ufeff${text.replaceAll("\n", "\r\n")}`, encoding);
    expect(cli(sandbox, "--json").stdout).toBe(expected);
  }
});

test("names and skips each file that it cannot use, and lists the rest", () => {
  const sandbox = project();
  writeReport(sandbox, [BUILD, "word ".repeat(500)]);
  const newer = writeReport(sandbox, ["From the future."], {
    schema_version: "agent-postmortem-v2",
  });
  const files = {
    "notes.txt": "Notes",
    "torn.md": '---\nschema: "agent',
    "huge.md": "x".repeat(3 << 20),
    "folder/a.md": "",
    ".DS_Store": "",
  };
  for (const [name, text] of Object.entries(files))
    sandbox.write(`.agent-postmortem/reports/${name}`, text);

  const { stdout, stderr, status } = cli(sandbox);
  expect([status, stdout.split("\n")[0]]).toEqual([0, "1 lesson from 1 report"]);
  expect(stderr.trim().split("\n")).toEqual(
    [
      "1 lesson over the limit of 2,000 characters",
      `${newer}: it has the schema "agent-postmortem-v2", which needs a newer pi-debrief`,
      "folder: it is not a regular file",
      "huge.md: it is over the limit of 2 MiB",
      "notes.txt: it is not a postmortem report",
      "torn.md: it is damaged",
    ].map((part) => expect.stringContaining(part)),
  );
});

test("with no reports it says how to make one, and a missing folder is an error", () => {
  const sandbox = project();
  expect(cli(sandbox)).toMatchObject({
    status: 0,
    stdout: "",
    stderr: expect.stringContaining("run /postmortem"),
  });
  expect(JSON.parse(cli(sandbox, "--json").stdout).lessons).toEqual([]);
  expect(cli(sandbox, "absent")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("absent does not exist"),
  });
});
