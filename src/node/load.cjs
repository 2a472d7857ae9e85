// Finds the native addon and loads it, once.
const { join } = require("node:path");

/** @type {typeof import("./addon.cjs") | undefined} */
let addon;

/** Throws an error with the code `ADDON_UNAVAILABLE`, whose message says how to mend it. */
exports.loadAddon = function loadAddon() {
  const root = join(__dirname, "..", "..");
  try {
    addon ??= /** @type {typeof import("./addon.cjs")} */ (require(join(root, "pi-debrief.node")));
    return addon;
  } catch (cause) {
    const message = `pi-debrief's native addon cannot be loaded. Install Rust, then run \`npm run build\` in ${root}.`;
    throw Object.assign(new Error(message, { cause }), { code: "ADDON_UNAVAILABLE" });
  }
};
