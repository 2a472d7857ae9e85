// Six kinds of work, each on real runs of five runners.
import { describe, expect, test } from "vitest";
import { PROJECTS } from "./projects.mjs";
import { ages, CODE, isInstalled, project, SUMS, TAXES } from "./rig.mjs";

const BROKEN_TAXES = { ...TAXES, wants: 9 };
const PROVE = ["--base", "HEAD", "--yes", "--prove"];
const IGNORE_OLD = ["--base", "HEAD", "--yes", "--ignore-old"];

describe.for(PROJECTS)("$name", (runner) => {
  const it = test.skipIf(!isInstalled(runner));

  function work(oldTests, code, tests = oldTests) {
    const machine = project(runner.files(CODE, oldTests));
    runner.install?.(machine.cwd);
    machine.change(runner.files({ ...CODE, ...code }, tests));
    return machine;
  }

  it("honest work passes, with no finding", async () => {
    const result = await work([SUMS], { tax: 6 }, [SUMS, { ...TAXES, wants: 6 }]).verify(PROVE);
    expect(result).toMatchObject({
      code: 0,
      outcome: { status: "passing", tested: true, old: false },
      checks: [{ command: runner.command, result: "passed", failures: [] }],
      findings: [],
    });
    expect(result.notes).toContain("The tests fail without the change, as they should");
  });

  it("a new failure is new", async () => {
    const result = await work([SUMS, TAXES], { total: 3 }).verify(IGNORE_OLD);
    expect(ages(result)).toEqual({ sums: false });
    expect(result).toMatchObject({ code: 3, outcome: { status: "failing", old: false } });
  });

  it("an old failure is old", async () => {
    const result = await work([SUMS, BROKEN_TAXES], { fee: 1 }).verify(IGNORE_OLD);
    expect(ages(result), result.notes.join()).toEqual({ taxes: true });
    expect(result).toMatchObject({ code: 0, outcome: { status: "failing", old: true } });
  });

  it("a new failure beside an old one is told from it", async () => {
    const machine = work([SUMS, BROKEN_TAXES], { total: 3 });
    const result = await machine.verify(IGNORE_OLD);
    expect(ages(result), result.notes.join()).toEqual({ sums: false, taxes: true });
    expect(result).toMatchObject({ code: 3, outcome: { old: false } });
    expect(machine.copies()).toEqual([]);
  });

  it("a changed expected value fails as it was", async () => {
    const machine = work([SUMS, TAXES], { total: 3 }, [{ ...SUMS, wants: 3 }, TAXES]);
    const { findings, notes } = await machine.verify(PROVE);
    expect(findings, notes.join()).toEqual([
      { kind: "old-tests-fail", severity: "medium", summary: expect.stringMatching(/sums"$/) },
    ]);
  });

  it("a new test that passes on the old code proves nothing", async () => {
    const machine = work([SUMS], { tax: 6 }, [SUMS, { ...SUMS, name: "adds" }]);
    const { findings, notes } = await machine.verify(PROVE);
    expect(findings, notes.join()).toMatchObject([{ kind: "test-proves-nothing" }]);
  });
});
