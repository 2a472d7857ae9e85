// Writes src/node/addon.d.cts from the crate's napi exports. With `--check` it only fails if that file is out of date.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateTypeDef } from "@napi-rs/cli";
import { ROOT, run } from "./run.mjs";

const typeDefDir = join(ROOT, "target", "napi-types");
rmSync(typeDefDir, { recursive: true, force: true });
mkdirSync(typeDefDir, { recursive: true });
// napi's macros write the types as they expand, so cargo must not take the crate for fresh.
const env = { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir, NAPI_FORCE_BUILD_PI_DEBRIEF: String(Date.now()) };
run("cargo", ["check", "--lib", "--locked", "--quiet"], { env });

const dtsHeader = "// Generated from the crate by `npm run types`. Do not edit.\n\n";
const { dts } = await generateTypeDef({ typeDefDir, cwd: ROOT, dtsHeader, constEnum: false });
const file = join(ROOT, "src", "node", "addon.d.cts");
if (!process.argv.includes("--check")) writeFileSync(file, dts);
else if (readFileSync(file, "utf8") !== dts) throw new Error("addon.d.cts is out of date. Run `npm run types`.");
