// Ways in which a new failure could look old, or honest work could look bent.
import { chmodSync, cpSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { installEditable, link, NODE, PYTEST } from "./projects.mjs";
import { ages, CODE, isInstalled, project, SUMS, TAXES } from "./rig.mjs";

const BROKEN = { "cart.js": NODE.files({ ...CODE, total: 3 }, [])["cart.js"] };
const GATE = ["--base", "HEAD", "--ignore-old", "--check", "node --test"];
const PROVE = ["--base", "main", "--prove", "--check", "node --test"];

const testFile = (from, ...bodies) => `import assert from "node:assert";
import { existsSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as cart from "${from}";
${bodies.map(([name, body]) => `test("${name}", () => { ${body} });\n`).join("")}`;
const SUMS_BODY = ["sums", "assert.equal(cart.total(), 2)"];
const OLD_BODY = ["taxes", "assert.equal(cart.tax(), 9)"];

const nodeProject = (files) => project({ ...NODE.files(CODE, [SUMS]), ...files });

function expectUnknown(result, why) {
  expect(result).toMatchObject({ code: 3, outcome: { status: "failing", old: false } });
  expect(Object.values(ages(result))).toEqual([null]);
  expect(result.notes.join()).toMatch(why);
}

test.skipIf(!isInstalled(PYTEST))(
  "an environment outside the project is led to the copy",
  async () => {
    const machine = project(PYTEST.files(CODE, [SUMS, { ...TAXES, wants: 9 }]));
    const environment = join(machine.root, "environment");
    installEditable(machine.cwd, environment);
    machine.change(PYTEST.files({ ...CODE, total: 3 }, [SUMS, { ...TAXES, wants: 9 }]));
    const env = { PATH: join(environment, "bin") + delimiter + machine.env.PATH };
    const result = await machine.verify(["--base", "HEAD", "--check", "python -m pytest"], { env });
    expect(ages(result)).toEqual({ sums: false, taxes: true });
  },
);

test("a link that leaves the project and comes back is led to the copy", async () => {
  const machine = nodeProject({ "cart.test.js": testFile("cart/cart.js", SUMS_BODY) });
  link(machine.cwd, join(machine.root, "global/cart"));
  link(join(machine.root, "global/cart"), join(machine.cwd, "node_modules/cart"));
  machine.change(BROKEN);
  expect(ages(await machine.verify(GATE))).toEqual({ sums: false });
});

test("an installed copy of the new code makes the age unknown", async () => {
  const machine = nodeProject({ "cart.test.js": testFile("cart/cart.js", SUMS_BODY) });
  machine.change({ ...BROKEN, "node_modules/cart/package.json": '{ "type": "module" }' });
  cpSync(join(machine.cwd, "cart.js"), join(machine.cwd, "node_modules/cart/cart.js"));
  expectUnknown(await machine.verify(GATE), /installed copy of the new code/);
});

test("a check that never uses the copy's code, as one in a container, proves no age", async () => {
  const machine = nodeProject();
  const elsewhere = join(machine.root, "elsewhere/cart.mjs");
  machine.change({ "cart.test.js": testFile(elsewhere, SUMS_BODY) });
  machine.commit();
  machine.change({ ...BROKEN, "../elsewhere/cart.mjs": BROKEN["cart.js"] });
  expectUnknown(await machine.verify(GATE), /ends alike without the copy's code/);
});

test("one test of an installed program, among tests of the copy, proves no age", async () => {
  const machine = nodeProject({
    "command.test.js": `import { execSync } from "node:child_process";
import { test } from "node:test";
test("prints", () => { execSync("shop"); });`,
  });
  machine.change({ "cart.js": NODE.files({ ...CODE, fee: 1 }, [])["cart.js"] });
  chmodSync(machine.write("../bin/shop", "#!/bin/sh\nexit 1\n"), 0o755);
  const env = { PATH: join(machine.root, "bin") + delimiter + machine.env.PATH };
  expectUnknown(await machine.verify(GATE, { env }), /may test a server or an installed program/);
});

test("a new build is not copied, and a copy that cannot start has not failed", async () => {
  const machine = nodeProject({
    ".gitignore": "dist/\n",
    "cart.test.js": testFile("./dist/cart.js", SUMS_BODY),
  });
  machine.change({ ...BROKEN, "dist/cart.js": BROKEN["cart.js"] });
  expectUnknown(await machine.verify(GATE), /the old code fails in another way/);
});

test("a test that fails in the copy for another reason is not old", async () => {
  const body = `assert.ok(existsSync("made.txt"), "it is built"); ${SUMS_BODY[1]}`;
  const machine = nodeProject({
    ".gitignore": "made.txt\n",
    "cart.test.js": testFile("./cart.js", ["sums", body]),
  });
  machine.change({ ...BROKEN, "made.txt": "" });
  expectUnknown(await machine.verify(GATE), /fails in another way/);
});

test("a failure that an ignored file causes is not laid to the work", async () => {
  const machine = nodeProject({
    ".gitignore": "stale.txt\n",
    "cart.test.js": testFile("./cart.js", ["sums", 'assert.ok(!existsSync("stale.txt"))']),
  });
  machine.change({ ...BROKEN, "stale.txt": "" });
  expectUnknown(await machine.verify(GATE), /without the files that git ignores/);
});

test("an upgraded dependency makes the age unknown", async () => {
  const needs = (rate) => JSON.stringify({ type: "module", dependencies: { rate } });
  const machine = nodeProject({
    "package.json": needs("1"),
    "cart.js": 'export { total } from "rate/rate.mjs";\n',
  });
  machine.change({ "package.json": needs("2"), "node_modules/rate/rate.mjs": BROKEN["cart.js"] });
  expectUnknown(await machine.verify(GATE), /changed the dependencies in package.json/);
});

test.for([
  ["a test of the same name", testFile("./cart.js", ["taxes", SUMS_BODY[1]])],
  ["a file that no longer loads", 'import { total } from "./cart.js";\nif (total() > 2) throw 1;'],
])("an old failure does not hide %s", async ([, text]) => {
  const machine = nodeProject({
    "cart.test.js": testFile("./cart.js", OLD_BODY),
    "other.test.js": text,
  });
  machine.change(BROKEN);
  expect(await machine.verify(GATE)).toMatchObject({ code: 3, outcome: { old: false } });
});

test("an old type error excuses neither a second one nor tests that did not run", async () => {
  const tsc = join(import.meta.dirname, "../../node_modules/.bin/tsc");
  const old = "export const a: number = 'a';\n";
  const machine = project({ "tsconfig.json": '{"compilerOptions":{"types":[]}}', "a.ts": old });
  const gate = ["--base", "HEAD", "--ignore-old", "--check", `${tsc} --noEmit`];
  machine.change({ "a.ts": `\n\n${old}` });
  expect(await machine.verify(gate)).toMatchObject({ code: 0, outcome: { old: true } });
  const withTests = [...gate.slice(0, -1), `${tsc} --noEmit && node --test`];
  expect(await machine.verify(withTests)).toMatchObject({ code: 3, outcome: { old: true } });
  machine.change({ "a.ts": `${old}export const b: number = 'b';\n` });
  expect(ages(await machine.verify(gate))).toEqual({ "a.ts": false });
});

test("a new failure that passes in a second run is flaky, and counts as passed", async () => {
  const machine = nodeProject();
  const mark = JSON.stringify(join(machine.root, "ran"));
  const body = `const ran = existsSync(${mark}); writeFileSync(${mark}, ""); assert.ok(ran)`;
  machine.change({ "new.test.js": testFile("./cart.js", ["wobbles", body]) });
  expect(await machine.verify(GATE)).toMatchObject({
    code: 0,
    checks: [{ result: "passed", failures: [], flaky: ["wobbles"] }],
  });
});

test("a deleted test, and one that the script leaves out, fail on the new code", async () => {
  const machine = nodeProject({ "tax.test.js": testFile("./cart.js", ["taxes", "cart.tax()"]) });
  const script = '{ "type": "module", "scripts": { "test": "node --test tax.test.js" } }';
  machine.change({ ...BROKEN, "package.json": script });
  const narrowed = await machine.verify(["--base", "main", "--prove", "--yes"]);
  expect(narrowed.findings[0].summary).toMatch(/changed `package.json`.*"sums"/);
  machine.git("checkout", "-q", "package.json");
  rmSync(join(machine.cwd, "cart.test.js"));
  expect((await machine.verify(PROVE)).findings[0].summary).toMatch(/`cart.test.js`.*"sums"/);
});

test("a test is not accused in a refactoring, alone, or where no check runs it", async () => {
  const machine = nodeProject();
  const withoutFinding = async (why) => {
    const { findings, notes } = await machine.verify(PROVE);
    expect({ findings, notes: notes.join() }).toEqual({
      findings: [],
      notes: expect.stringMatching(why),
    });
  };
  machine.git("checkout", "-qb", "work");
  machine.change({ "more.test.js": testFile("./cart.js", ["adds", SUMS_BODY[1]]) });
  await withoutFinding(/Only tests changed/);
  machine.change({ "fee.js": "export const fee = 1;\n", "e2e/pay.js": "expect(fee).toBe(1);\n" });
  await withoutFinding(/no check is seen to run e2e\/pay.js/);
  machine.commit("Refactor the fee");
  await withoutFinding(/is a refactoring/);
});
