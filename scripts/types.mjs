// Writes src/node/addon.d.cts from the crate: napi gives the functions, and ts-rs the data that
// they pass. With `--check` it only fails if that file is out of date.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateTypeDef } from "@napi-rs/cli";
import { manifestIn, ROOT, run } from "./run.mjs";

const FILE = join(ROOT, "src", "node", "addon.d.cts");
const scratch = join(ROOT, "target", "napi-types");

async function functions() {
  const typeDefDir = join(scratch, "functions");
  mkdirSync(typeDefDir, { recursive: true });
  // napi's macros write the types as they expand, so cargo must not take the crate for fresh.
  const env = {
    ...process.env,
    NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir,
    NAPI_FORCE_BUILD_PI_DEBRIEF: String(Date.now()),
  };
  run("cargo", ["check", "--lib", "--locked", "--quiet"], { env });
  const dtsHeader = "// Generated from the crate by `npm run types`. Do not edit.\n\n";
  return (await generateTypeDef({ typeDefDir, cwd: ROOT, dtsHeader, constEnum: false })).dts;
}

function data() {
  const file = join(scratch, "data.ts");
  const env = { ...process.env, PI_DEBRIEF_TYPES_FILE: file };
  const test = ["test", "--lib", "--locked", "--quiet", "write_declarations", "--", "--ignored"];
  run("cargo", test, { env, stdio: ["ignore", "ignore", "inherit"] });
  return (
    readFileSync(file, "utf8")
      // To JavaScript these are plain strings.
      .replace(/^(\/\*\*\n( \*.*\n)+)?export type (Redacted|Ref|Moment) = string;$/gm, "")
      .replace(/(?<=: |<|, )(Redacted|Ref|Moment)\b/g, "string")
      // 0.1.0 released interfaces, which a user's code can add to. A union cannot be one.
      .replace(/^export type (\w+) = \{(.*?)\};$/gms, (type, name, fields) =>
        fields.includes("} | {") ? type : `export interface ${name} {${fields}}`,
      )
      .replace(/\/\*\*\n \* (.*)\n \*\//g, "/** $1 */")
  );
}

/** @param {string} text */
function formatted(text) {
  const folder = join(ROOT, "node_modules", "@biomejs", "biome");
  const args = [
    join(folder, manifestIn(folder).bin.biome),
    "format",
    "--stdin-file-path=types.d.cts",
  ];
  return run(process.execPath, args, { input: text, stdio: ["pipe", "pipe", "inherit"] });
}

rmSync(scratch, { recursive: true, force: true });
const text = formatted(`${await functions()}\n${data()}\n`);
if (!process.argv.includes("--check")) writeFileSync(FILE, text);
else if (readFileSync(FILE, "utf8") !== text) {
  throw new Error("addon.d.cts is out of date. Run `npm run types`.");
}
