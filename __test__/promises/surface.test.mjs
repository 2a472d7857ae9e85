// The public surface, as it is observed. A release's lines in surface.txt may be added to, never changed or removed.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as library from "pi-debrief";
import { expect, test } from "vitest";
import { ownPi, readArtifact } from "../postmortem/rig.mjs";
import { PACKAGE } from "../support/sandbox.mjs";

const source = (path) => readFileSync(join(PACKAGE, path), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const manifest = JSON.parse(source("package.json"));
const command = (args, options) =>
  execFileSync(process.execPath, [join(PACKAGE, manifest.bin["pi-debrief"]), ...args], {
    encoding: "utf8",
    ...options,
  });

/** The library's declarations without their comments, and the generated types that they reach. */
function declarations() {
  const bare = (text) => text.replace(/\/\*\*.*?\*\/|^\/\/[^\n]*/gms, "").replace(/\n\s*\n/g, "\n");
  const generated = matches(bare(source("src/node/addon.d.cts")), /^(export (?:interface [^}]*\}|type .*))/gm);
  const byName = new Map(generated.map((declaration) => [declaration.split(" ")[2], declaration]));
  const reached = new Set([bare(source("src/node/api.d.cts")).trim()]);
  for (const declaration of reached) {
    for (const word of matches(declaration, /(\w+)/g)) if (byName.has(word)) reached.add(byName.get(word));
  }
  return [...reached];
}

function commandLine() {
  const names = matches(command(["--help"]), /^ {2}([a-z]+) {2}/gm).filter((name) => name !== "help");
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
  rig.reply("review", { text: "## Reusable Lessons\n\n- Install the lamp driver before running the lamp." });
  const review = await rig.review();
  const tool = rig.requests()[0].body.tools.find(({ function: { name } }) => name === "reset_context").function;
  const ours = commands.filter(({ sourceInfo }) => sourceInfo.path.startsWith(join(PACKAGE, "index")));
  return {
    "Commands in Pi": ours.map(({ name }) => `/${name}`).sort(),
    "Flags in Pi, each also a key of `debrief` in settings.json": matches(
      (await print(["--help"])).stderr.split("Extension CLI Flags:")[1].split("\n\n")[0],
      /^ {2}(--[\w-]+(?: <value>)?)/gm,
    ).sort(),
    "The tool": Object.entries(tool.parameters.properties).map(
      ([name, { type }]) => `${tool.name}.${name}${tool.parameters.required.includes(name) ? "" : "?"}: ${type}`,
    ),
    "Records, when all goes well": [
      ...fields("reset-context", (await rig.records("reset-context"))[0]),
      ...fields("agent-postmortem-checkpoint", checkpoint),
      ...fields("agent-postmortem", review),
    ],
    "Fields that only a file has": [checkpoint, review].flatMap((record) =>
      Object.keys(readArtifact(rig.pathOf(record)).fields).filter((key) => !(key in record)),
    ),
    "pi-debrief lessons --json": fields("", JSON.parse(command(["lessons", rig.sandbox.cwd, "--json"]))),
  };
}

test("the public surface is the one that was promised", async () => {
  expect(Object.keys(createRequire(import.meta.url)("pi-debrief")).sort()).toEqual(Object.keys(library).sort());
  const sections = {
    "Entry points": [...Object.keys(manifest.exports), ...Object.keys(manifest.bin)],
    Exports: Object.keys(library).sort(),
    "Declarations, which also describe --json": declarations(),
    "Error codes": matches(source("src/error.rs") + source("src/node/load.cjs"), /(?:=>|code:) "([A-Z_]+)"/g).sort(),
    "The command line": commandLine(),
    ...(await inPi()),
  };
  const text = Object.entries(sections).map(([title, lines]) => `# ${title}\n${lines.join("\n")}\n`);
  await expect(text.join("\n")).toMatchFileSnapshot("surface.txt");
});
