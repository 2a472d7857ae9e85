// The licences of the crates that are linked into the binaries, most of which ask to be passed on
// with them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CAPTURE, run } from "../run.mjs";

/** @param {string[]} args */
const cargo = (args) => run("cargo", [...args, "--locked", "--quiet"], CAPTURE);

/** @param {string} folder */
const licenseTextsIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").trim());

/**
 * Each crate with its licence's name, then each distinct text once.
 * @param {import("./platforms.mjs").Platform[]} platforms
 */
export function thirdPartyLicenses(platforms) {
  const targets = platforms.map(({ target }) => target);
  const tree = cargo([
    "tree",
    "--edges=normal,no-proc-macro",
    "--prefix=none",
    ...targets.map((t) => `--target=${t}`),
  ]);
  const linked = new Set(tree.match(/^\S+ v\S+/gm));
  const { packages } = JSON.parse(
    cargo([
      "metadata",
      "--format-version=1",
      ...targets.map((target) => `--filter-platform=${target}`),
    ]),
  );

  const list = [];
  /** @type {Map<string, string[]>} */
  const cratesByText = new Map();
  for (const { name, version, source, license, repository, manifest_path } of packages) {
    if (!source || !linked.has(`${name} v${version}`)) continue;
    list.push(`${name} ${version}: ${license}${repository ? ` (${repository})` : ""}`);
    for (const text of licenseTextsIn(dirname(manifest_path))) {
      cratesByText.set(text, [...(cratesByText.get(text) ?? []), name]);
    }
  }
  const head =
    "pi-debrief's binaries include Rust's standard library (MIT OR Apache-2.0) and these crates.";
  const texts = [...cratesByText].map(
    ([text, crates]) => `${"=".repeat(80)}\n${crates.join(", ")}\n\n${text}`,
  );
  return `${[head, list.join("\n"), ...texts].join("\n\n")}\n`;
}
