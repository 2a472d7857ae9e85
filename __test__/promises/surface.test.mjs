// This build's public names, as they are observed, against those of each release.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as library from "pi-debrief";
import { expect, onTestFinished, test } from "vitest";
import { ownPi, readArtifact } from "../postmortem/rig.mjs";
import { resetBy, resetCall } from "../reset/helpers.mjs";
import { bash, confirming, gitScenario } from "../revert/project.mjs";
import { createSandbox, PACKAGE } from "../support/sandbox.mjs";
import { DECLARATIONS, namesFile, RELEASES, releasedNames } from "./released.mjs";
import { layOutShop } from "./stored-shop.mjs";

const hasPosixShell = process.platform !== "win32";
const source = (path) => readFileSync(join(PACKAGE, path), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const manifest = JSON.parse(source("package.json"));
const command = (args, options) =>
  execFileSync(process.execPath, [join(PACKAGE, manifest.bin["pi-debrief"]), ...args], {
    encoding: "utf8",
    ...options,
  });

/**
 * A program that compiles only if this build's declarations keep a release's. Each function must
 * take the old arguments, and each result must still have every old field, with its old type. A
 * list of kinds is open.
 */
function programAgainst(declarations) {
  const isReexport = (line) => /^(import|export) type \{/.test(line);
  const released = declarations.filter((line) => !isReexport(line)).join("\n");
  const types = declarations.find((line) => line.startsWith("export type {")).match(/[A-Z]\w+/g);
  types.push(...matches(released, /^export interface (\w+Options)/gm));
  const program = [
    `import * as now from ${JSON.stringify(join(PACKAGE, "src", "node", "api.cjs"))};`,
    'import type * as old from "./released.cjs";',
    "type Whole<T> = T extends AbortSignal | Date ? T : { [Key in keyof T]-?: Whole<NonNullable<T[Key]>> };",
    "export const library: typeof old = now;",
    ...types.map(
      (type) =>
        `export const keeps${type} = (value: Whole<now.${type}>) => hasFields<old.${type}>(value);`,
    ),
    "declare function hasFields<Old>(value: Open<Whole<Old>>): void;",
    "type Open<T> = T extends string ? string : T extends AbortSignal | Date ? T : { [Key in keyof T]: Open<T[Key]> };",
  ];
  return {
    released: released.replace(/^( {2}kind): ['"].*/gm, "$1: string"),
    program: program.join("\n"),
  };
}

function compile({ released, program }) {
  const sandbox = createSandbox({});
  onTestFinished(sandbox.remove);
  sandbox.write("released.d.cts", released);
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", types: [] };
  sandbox.write(
    "tsconfig.json",
    JSON.stringify({ compilerOptions, files: [sandbox.write("program.cts", program)] }),
  );
  const tsc = join(PACKAGE, "node_modules", "typescript", "bin", "tsc");
  return spawnSync(process.execPath, [tsc], { cwd: sandbox.cwd, encoding: "utf8" });
}

function commandLine() {
  const names = matches(command(["--help"]), /^ {2}([a-z]+) {2}/gm).filter(
    (name) => name !== "help",
  );
  return names.flatMap((name) =>
    matches(command([name, "--help"]), /^ +((?:-\w, )?--[\w-]+(?: <\w+>)?|\[[A-Z]+\])/gm).map(
      (part) => `pi-debrief ${name} ${part}`,
    ),
  );
}

/** The path and type of each field. `usage` is Pi's own. */
function fields(path, value) {
  if (Array.isArray(value)) return value.length > 0 ? fields(`${path}[]`, value[0]) : [`${path}[]`];
  if (value === null) return [`${path}: null`];
  if (typeof value !== "object" || path.endsWith(".usage")) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, field]) => fields(`${path}.${key}`, field));
}

async function inPi() {
  const { start, print } = await ownPi({});
  const rig = await start([], [PACKAGE]);
  const { commands } = await rig.pi.send("get_commands");
  await rig.fail();
  await rig.pi.command("/reset-context a reason");
  await rig.fail();
  const checkpoint = await rig.compact();
  rig.reply("review", {
    text: "## Reusable Lessons\n\n- Install the lamp driver before running the lamp.",
  });
  const review = await rig.review();
  await rig.pi.command("/debrief ?");
  const tool = rig
    .requests()[0]
    .body.tools.find(({ function: { name } }) => name === "reset_context").function;
  const ours = commands.filter(({ sourceInfo }) =>
    sourceInfo.path.startsWith(join(PACKAGE, "index")),
  );
  return {
    "Commands in Pi": ours.map(({ name }) => `/${name}`).sort(),
    "Words after /debrief": /\[(.*)\]/.exec(rig.notices().at(-1))[1].split(" | "),
    "Flags in Pi, each also a key of `debrief` in settings.json": matches(
      (await print(["--help"])).stderr.split("Extension CLI Flags:")[1].split("\n\n")[0],
      /^ {2}(--[\w-]+(?: <value>)?)/gm,
    ).sort(),
    "The tool": Object.entries(tool.parameters.properties).map(
      ([name, { type }]) =>
        `${tool.name}.${name}${tool.parameters.required.includes(name) ? "" : "?"}: ${type}`,
    ),
    "Records, when all goes well": [
      ...fields("reset-context", (await rig.records("reset-context"))[0]),
      ...fields("agent-postmortem-checkpoint", checkpoint),
      ...fields("agent-postmortem", review),
    ],
    "Fields that only a file has": [checkpoint, review].flatMap((record) =>
      Object.keys(readArtifact(rig.pathOf(record)).fields).filter((key) => !(key in record)),
    ),
    "pi-debrief lessons --json": fields(
      "",
      JSON.parse(command(["lessons", rig.sandbox.cwd, "--json"])),
    ),
  };
}

async function changeRecords() {
  const script = [bash("echo b > a.js; touch $(seq 201)"), resetCall()];
  const { rpc, sandbox } = await gitScenario({ script });
  const pi = await rpc([], confirming);
  await resetBy(pi, "go");
  await pi.command("/reset-revert");
  const records = sandbox.sessions().flatMap(({ custom }) => custom("debrief-changes"));
  return records.flatMap((record) => [
    ...fields("debrief-changes", record),
    `debrief-changes.by: "${record.by}"`,
  ]);
}

/** What the command prints and takes in a project with a history. */
function withHistory() {
  const sandbox = createSandbox({});
  onTestFinished(sandbox.remove);
  const { attempt } = layOutShop(sandbox);
  const { cwd, env } = sandbox;
  const printed = (name) => fields("", JSON.parse(command([name, "--json"], { cwd, env })));
  const isTaken = (option) => (value) => {
    const args = [join(PACKAGE, manifest.bin["pi-debrief"]), "analyze", attempt, option, value];
    return [0, 3].includes(spawnSync(process.execPath, args, { cwd, env }).status);
  };
  return {
    "pi-debrief lessons --json, with adopted lessons": printed("lessons"),
    "pi-debrief reports --json": printed("reports"),
    "Values of --fail-on": isTaken("--fail-on"),
    "Values of --agent": isTaken("--agent"),
  };
}

test.each(RELEASES)(
  "the list of $version is the one that it was released with",
  ({ version, namesSha256 }) => {
    expect(
      createHash("sha256")
        .update(readFileSync(namesFile(version)))
        .digest("hex"),
    ).toBe(namesSha256);
  },
);

/** Each section's names as a list, or as a function that tries one. */
async function observe() {
  return {
    "Entry points": [...Object.keys(manifest.exports), ...Object.keys(manifest.bin)],
    Exports: Object.keys(library),
    "Error codes": matches(
      source("src/error.rs") + source("src/node/load.cjs"),
      /(?:=>|code:) "([A-Z_]+)"/g,
    ),
    "The command line": commandLine(),
    ...(await inPi()),
    ...(hasPosixShell && { "Records of changed files": await changeRecords(), ...withHistory() }),
  };
}

test("every name that a release had is still there", async () => {
  expect(Object.keys(createRequire(import.meta.url)("pi-debrief")).sort()).toEqual(
    Object.keys(library).sort(),
  );
  const observed = await observe();
  for (const { version } of RELEASES) {
    const { [DECLARATIONS]: _, ...sections } = releasedNames(version);
    for (const [title, names] of Object.entries(sections)) {
      const seen = observed[title];
      if (!seen && !hasPosixShell) continue;
      const isThere = Array.isArray(seen) ? (name) => seen.includes(name) : seen;
      const lost = names.filter((name) => !isThere(name));
      expect(lost, `${title}, in ${version}`).toEqual([]);
    }
  }
});

test.each(RELEASES)("a program with the types of $version still compiles", ({ version }) => {
  const { stdout, status } = compile(programAgainst(releasedNames(version)[DECLARATIONS]));
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

test.each(["  lost: number", "  lost?: number"])("a lost field would not compile: %s", (field) => {
  const declarations = releasedNames("0.1.0")[DECLARATIONS];
  const withField = declarations.toSpliced(
    declarations.indexOf("export interface Totals {") + 1,
    0,
    field,
  );
  expect(compile(programAgainst(withField)).stdout).toContain("'lost'");
});
