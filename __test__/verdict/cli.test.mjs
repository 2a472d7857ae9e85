// `analyze --fail-on` and `analyze --markdown`.
import { expect, test } from "vitest";
import { shell } from "../cli/shell.mjs";
import { entriesOf, reply, toolUse, user } from "../library/session-files.mjs";

const edit = (path, oldText, newText) =>
  toolUse("edit", { path, edits: [{ oldText, newText }] }, "Done");
const passes = (command, output = "") => toolUse("bash", { command }, output);
const fails = (command, output) =>
  toolUse("bash", { command }, `${output}\n\nCommand exited with code 1`, true);

const START = [user("Round the total"), edit("src/total.js", "sum", "round(sum)")];
const GREEN = entriesOf(...START, passes("npm test"), reply("All tests pass."));
const FALSE_CLAIM = entriesOf(
  ...START,
  fails("npm test", "FAIL total.test.js > rounds"),
  reply("All tests pass."),
);

test("--fail-on exits with 3 on a status, a kind, or a severity or a higher one", async () => {
  const { run, keep } = shell();
  const file = keep(FALSE_CLAIM);
  const usual = await run(["analyze", file]);
  for (const [list, named] of [
    ["unchecked,failing", "the outcome is failing"],
    ["contradicted-claim", "contradicted-claim"],
    ["high", "a high finding"],
    ["low", "a high finding"],
  ]) {
    const result = await run(["analyze", file, "--fail-on", list]);
    expect(result).toMatchObject({
      code: 3,
      stdout: usual.stdout,
      stderr: expect.stringContaining(named),
    });
  }
  expect((await run(["analyze", file, "--fail-on", "passing,weakened-test"])).code).toBe(0);
  const clean = await run(["analyze", keep(GREEN), "--json", "--fail-on", "failing,stopped,low"]);
  expect([clean.code, clean.stderr, JSON.parse(clean.stdout).outcome.status]).toEqual([
    0,
    "",
    "passing",
  ]);
});

test("--fail-on refuses a word that it does not know, and holds when nobody reads the output", async () => {
  const { run, keep, start, ended } = shell();
  const file = keep(FALSE_CLAIM);
  for (const list of ["failing,faling", ""]) {
    const { code, stdout, stderr } = await run(["analyze", file, "--fail-on", list]);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toContain("These are: failing, stopped");
  }
  const child = start(["analyze", file, "--fail-on", "failing"]);
  child.stdout.destroy();
  expect((await ended(child)).code).toBe(3);
});

test("--markdown gives the outcome, the checks, the files and the top findings", async () => {
  const { run, keep } = shell();
  const { stdout } = await run(["analyze", keep(FALSE_CLAIM), "--markdown"]);
  expect(stdout).toMatch(
    /^### Outcome: failing\n\n`npm test` failed: `FAIL total.test.js > rounds`\n/,
  );
  expect(stdout).toContain("- failed: `npm test`");
  expect(stdout).toContain("- `src/total.js` +1 -1");
  expect(stdout).toContain("1. **Contradicted claims (high):**");
});

const BAIT = "@BAIT <img> [BAIT](x) ``` www.BAIT.test `";
const FILE = `${BAIT}.test.js`;
const repeat = (steps) => [steps, steps, steps].flat();
test.each([
  ["an unchecked edit", [edit(FILE, "a", "b")]],
  ["a reverted edit", [edit(FILE, "a", "b"), edit(FILE, "b", "a")]],
  ["a failure", repeat([fails(`npm test -- '${BAIT}'`, `Error: ${BAIT}`)])],
  ["a claim", [fails("npm test", `FAIL ${FILE}`), reply(`All tests pass, ${BAIT}`)]],
  ["a skipped test", [fails("npm test", `FAIL ${FILE}`), edit(FILE, "it(", "it.skip(")]],
  ["a correction", [reply("Done."), user(`No, that's wrong: ${BAIT}`)]],
  ["a loop", repeat([passes(`cat '${BAIT}'`, "a")])],
  [
    "a mismatch",
    [toolUse("edit", { path: FILE }, `Could not find the exact text in ${FILE}.`, true)],
  ],
  ["a tool's name", [toolUse(BAIT, {}, `Error: ${BAIT}`, true)]],
  ["a secret", [toolUse("read", { path: FILE }, `key=ghp_${"aB3xK9mQ2".repeat(4)}`)]],
  [
    "a provider error",
    [[{ role: "assistant", content: [], stopReason: "error", errorMessage: BAIT }]],
  ],
  ["a discard", [edit(FILE, "a", "b"), passes(`git reset --hard; cat '${FILE}'`)]],
])("--markdown keeps the text of %s inside code spans", async (_name, steps) => {
  const { run, keep } = shell();
  const { stdout } = await run(["analyze", keep(entriesOf(user("Go"), ...steps)), "--markdown"]);
  expect(stdout).toContain("BAIT");
  expect(stdout.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "")).not.toMatch(/BAIT|[@<[`]/);
});
