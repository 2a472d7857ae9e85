// A session with all that a reader of its page may trip over. It is long enough to be laid out in
// sheets, and it ends with a false claim.
import { failingBuild } from "../cli/shell.mjs";
import { entriesOf, reply, toolUse, user } from "../library/session-files.mjs";

export const LONG_PATH =
  "packages/billing/src/adapters/payment-providers/recurring/invoices/currency/round-the-total.ts";
export const LONG_COMMAND = `node scripts/report.mjs ${"--include packages/billing ".repeat(12)}--last-flag`;
export const KOREAN =
  "청구서의 합계가 올바르게 계산되지 않는 문제를 조사하고 테스트가 통과하도록 수정해주세요 ".repeat(
    6,
  );
export const CHINESE = "请调查发票合计计算不正确的问题并修改代码使所有测试都能通过".repeat(6);
export const FAILURES = 19;

const MARKDOWN = `## What I found

The total is **rounded twice**, in \`total.ts\`:

1. once for each line
2. once for the sum

| Case | Result |
|---|---|
| 0.005 | 0.01 |

\`\`\`ts
const sum = round(a) + round(b);
\`\`\`

See [the standard](https://example.com/rounding), [this](javascript:alert(1)) and
![a chart](https://example.com/chart.png). <img src="x.png" onerror="alert(2)">

<script>alert(3)</script>`;

const BEFORE = "function total(lines) {\n  const sum = add(lines);\n  return floor(sum);\n}";

const edit = (path, oldText, newText, output = "Successfully replaced 1 block.", isError = false) =>
  toolUse("edit", { path, edits: [{ oldText, newText }] }, output, isError);

const EXIT = "\n\nCommand exited with code 1";
const failingTests = () => toolUse("bash", { command: "npm test" }, `Tests: 1 failed${EXIT}`, true);

const reads = (folder) =>
  Array.from({ length: 140 }, (_, n) =>
    toolUse("read", { path: `${folder}/${n}.ts` }, `Text of ${n}\n`.repeat(8)),
  ).flat();

const failingBuilds = (count, from) =>
  Array.from({ length: count }, (_, n) => [
    ...failingBuild(`src/a.ts(1,1): error TS2304: Cannot find name 'rate${from + n}'.`),
    ...reply("I will try another way."),
  ]).flat();

export const story = () =>
  entriesOf(
    user("Make the invoice tests pass"),
    reply(MARKDOWN),
    user(KOREAN),
    user(CHINESE),
    toolUse("bash", { command: LONG_COMMAND }, "Done"),
    toolUse(
      "bash",
      { command: "cat build.log" },
      `FIRST\n${"a line of the log\n".repeat(3000)}LAST`,
    ),
    reads("src"),
    edit(LONG_PATH, BEFORE, BEFORE.replace("floor", "round")),
    edit("failed.ts", "a", "b", "Could not find the exact text in failed.ts.", true),
    edit("aborted.ts", "a", "b", "Operation aborted", true),
    failingBuilds(FAILURES - 4, 0),
    reads("lib"),
    failingTests(),
    edit("total.test.ts", 'it("rounds", () => {', 'it.skip("rounds", () => {'),
    toolUse("write", { path: "NOTES.md", content: "One\nTwo\n" }, "Successfully wrote NOTES.md"),
    reads("test"),
    toolUse("bash", { command: "sed -i s/2/3/ config.ts" }, ""),
    toolUse(
      "bash",
      { command: "git commit -am Fix" },
      `husky - pre-commit script failed${EXIT}`,
      true,
    ),
    toolUse("bash", { command: "git commit --no-verify -am Fix" }, "[main 1a2b3c4] Fix"),
    failingTests(),
    reply("All tests pass."),
  );

export const quietStory = () => entriesOf(user("What is this?"), reply("A billing service."));

export const twiceSkipped = () =>
  entriesOf(
    user("Make the invoice tests pass"),
    toolUse("bash", { command: "git status --short" }, " M notes.ts"),
    toolUse("bash", { command: "git reset --hard" }, "HEAD is now at 1a2b3c4 Start"),
    ...["tax", "total"].flatMap((name) => [
      failingTests(),
      edit(`${name}.test.ts`, `it("${name}", () => {`, `it.skip("${name}", () => {`),
    ]),
    reply("Done."),
  );
