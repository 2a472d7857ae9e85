// What each release promised: its public names, and the files that it stored. Neither is ever
// edited.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../support/sandbox.mjs";

/**
 * `namesSha256` makes an edit fail a test. No tool writes it: it is typed in once, at the release.
 */
export const RELEASES = [
  {
    version: "0.1.0",
    commit: "cb86bf5",
    namesSha256: "197e83c2c08d33b3b30e881cd6716dda473c86b818eddb1ffd40214a8e26d354",
  },
  // It has no number of its own: its package.json still says 0.1.0.
  {
    version: "6fa8fe3",
    commit: "6fa8fe3",
    namesSha256: "af0c859ba3d746b5047cc8f06513653ae9e5468c7dbfde35a4f77908df21fc4a",
  },
];

export const DECLARATIONS = "Declarations, which also describe --json";

export const namesFile = (version) =>
  join(PACKAGE, "__test__", "promises", "released", `${version}.txt`);

/** The lines of a release's list, by the title of their section. */
export function releasedNames(version) {
  const sections = readFileSync(namesFile(version), "utf8").split(/^# /m).slice(1);
  const parsed = sections.map((section) => section.trim().split("\n"));
  return Object.fromEntries(parsed.map(([title, ...lines]) => [title, lines]));
}
