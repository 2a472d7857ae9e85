// The platforms that get a prebuilt binary. Each has a manifest in npm/<name>/.
import { homedir } from "node:os";
import { join } from "node:path";
import { fail, ROOT } from "../run.mjs";

/** @typedef {{ name: string, target: string, crossTarget?: string }} Platform */

/** @type {Platform[]} */
export const PLATFORMS = [
  { name: "linux-x64-gnu", target: "x86_64-unknown-linux-gnu" },
  { name: "linux-arm64-gnu", target: "aarch64-unknown-linux-gnu" },
  { name: "linux-x64-musl", target: "x86_64-unknown-linux-musl" },
  { name: "darwin-arm64", target: "aarch64-apple-darwin" },
  { name: "darwin-x64", target: "x86_64-apple-darwin" },
  // Only Windows has Microsoft's SDK. A MinGW build loads into the same Node.
  {
    name: "win32-x64-msvc",
    target: "x86_64-pc-windows-msvc",
    crossTarget: "x86_64-pc-windows-gnu",
  },
];

export const OLDEST_GLIBC = "2.17";
export const OLDEST_MACOS = "11.0";

/** Holds the tools that the cross build and the release check download. */
export const CACHE = join(homedir(), ".cache", "pi-debrief");

export const DIST = join(ROOT, "dist");

/** Where the builds put the binaries, and where the release script looks for them. */
export const BINARIES = join(DIST, "binaries");

/** @param {Platform} platform */
export const binaryName = ({ name }) => `pi-debrief.${name}.node`;

/** @param {string} name */
export function platformNamed(name) {
  const platform = PLATFORMS.find((known) => known.name === name);
  if (!platform)
    fail(`Unknown platform ${name}. Choose from ${PLATFORMS.map((p) => p.name).join(", ")}.`);
  return platform;
}

/** @param {string[]} names None means all. */
export const platformsNamed = (names) =>
  names.length === 0 ? PLATFORMS : [...new Set(names)].map(platformNamed);
