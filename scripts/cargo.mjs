// Compiles the addon. It imports nothing from node_modules, since an install from git has none.
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { CAPTURE, run } from "./run.mjs";

/**
 * @param {string} destination The `.node` file to write.
 * @param {string[]} args For `cargo rustc`: the profile, the target and so on.
 * @param {{ cargo?: string, env?: NodeJS.ProcessEnv }} [toolchain]
 */
export function buildAddon(destination, args, { cargo = "cargo", env = process.env } = {}) {
  // Asked for alone, a cdylib gets link-time optimisation; beside the manifest's rlib it does not.
  const library = [
    "rustc",
    "--lib",
    "--crate-type=cdylib",
    "--locked",
    "--message-format=json-render-diagnostics",
  ];
  const artifact = run(cargo, [...library, ...args], { env, ...CAPTURE })
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line))
    .findLast((message) => message.reason === "compiler-artifact");
  const built = artifact.filenames.find((/** @type {string} */ name) =>
    /\.(so|dylib|dll)$/.test(name),
  );

  // Written in place, the file would change under a Pi that has it loaded.
  const temporary = destination.replace(/node$/, `${process.pid}.node`);
  mkdirSync(dirname(destination), { recursive: true });
  copyFileSync(built, temporary);
  renameSync(temporary, destination);
}
