// Finds the native addon and loads it, once.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { PREBUILT, currentPlatform } = require("./platform.cjs");

/** @typedef {typeof import("./addon.cjs")} Addon */

const ROOT = join(__dirname, "..", "..");

/** @type {Addon | undefined} */
let addon;

/** Throws an error with the code `ADDON_UNAVAILABLE`, whose message says how to mend it. */
exports.loadAddon = function loadAddon() {
  addon ??= findAddon();
  return addon;
};

/** @returns {Addon} */
function findAddon() {
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const platform = currentPlatform();
  const binary = `pi-debrief.${platform}.node`;
  const platformPackage = `pi-debrief-${platform}`;
  const candidates = {
    "pi-debrief.node": () => join(ROOT, "pi-debrief.node"),
    [binary]: () => join(ROOT, binary),
    [`package ${platformPackage}`]: () => inPackage(platformPackage, binary),
  };

  const tried = [];
  for (const [name, locate] of Object.entries(candidates)) {
    try {
      return loadFile(locate(), manifest.version);
    } catch (error) {
      tried.push(`  ${name}: ${error instanceof Error ? error.message.split("\n")[0] : error}`);
    }
  }
  const message = [
    `pi-debrief's native addon for ${platform} cannot be loaded. ${remedy(manifest, platform)}`,
    "Tried:",
    ...tried,
  ].join("\n");
  throw Object.assign(new Error(message), { code: "ADDON_UNAVAILABLE" });
}

/** @param {string} name @param {string} file */
function inPackage(name, file) {
  try {
    return require.resolve(`${name}/${file}`);
  } catch {
    // Pi compiled with Bun may resolve no package by name. Pi installs that one beside this one.
    return join(ROOT, "..", name, file);
  }
}

/** @param {string} file @param {string} version @returns {Addon} */
function loadFile(file, version) {
  if (!existsSync(file)) throw new Error("not found");
  const loaded = require(file);
  const built = loaded.version();
  if (built !== version) throw new Error(`it is version ${built}, and this package is ${version}`);
  return loaded;
}

/**
 * What to do depends on how this copy was installed. A process keeps a binary that it has loaded,
 * hence the restart.
 * @param {{ scripts?: object, optionalDependencies?: object }} manifest
 * @param {string} platform
 */
function remedy(manifest, platform) {
  const isPrebuilt = PREBUILT.includes(platform);
  const orRelease = isPrebuilt ? " Or install the `release` branch, which needs no Rust." : "";
  if (existsSync(join(ROOT, "Cargo.toml"))) {
    return `Install Rust (https://rustup.rs), run \`npm run build\` in ${ROOT}, and restart.${orRelease}`;
  }
  const npm = manifest.optionalDependencies ? "npm install --include=optional" : "npm install";
  const reinstall = `${ROOT}, repeat the \`pi install\` or \`${npm}\` that installed it, and restart.`;
  // Only a release has no scripts.
  if (manifest.scripts) return `Install Rust (https://rustup.rs), delete ${reinstall}${orRelease}`;
  if (isPrebuilt) return `Delete ${reinstall}`;
  return "No release has a binary for it. Install Rust (https://rustup.rs), then `pi install` or `npm install` the `main` branch.";
}
