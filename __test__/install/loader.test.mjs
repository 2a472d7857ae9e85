// Where the loader looks for the addon, what it refuses, and what it then tells the user.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { PLATFORMS } from "../../scripts/release/platforms.mjs";
import { manifestIn } from "../../scripts/run.mjs";
import { currentPlatform, PREBUILT } from "../../src/node/platform.cjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { exec, expectOnlyReset, machine, VERSION } from "./rig.mjs";

const PLATFORM = currentPlatform();
const BUILT = join(PACKAGE, "pi-debrief.node");
const CARRIED = `pi-debrief.${PLATFORM}.node`;
const IN_PACKAGE = `node_modules/pi-debrief-${PLATFORM}/${CARRIED}`;

/** The built addon, with a header that names another processor. */
function foreignBinary() {
  const bytes = readFileSync(BUILT);
  const offset = { darwin: 4, win32: bytes.readUInt32LE(0x3c) + 4 }[process.platform] ?? 18;
  bytes.writeUInt16LE(20, offset);
  return bytes;
}

/** A copy of the package with no addon, `fields` in its manifest, and `files` added. */
async function installed({ version, fields = {}, files = {} }) {
  const user = await machine({ version });
  const root = user.sandbox.packageWithoutAddon();
  const all = { ...files, "package.json": JSON.stringify({ ...manifestIn(root), ...fields }) };
  for (const [name, content] of Object.entries(all)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return { user, root };
}

/**
 * Calls the library in a new process, after the code in `before`. Gives the file that it loaded, or
 * its error.
 */
async function load(root, before = "") {
  const code = `${before}
    const library = require("./src/node/library.cjs");
    try {
      library.redact("text");
      console.log(JSON.stringify({ file: Object.keys(require.cache).findLast((file) => file.endsWith(".node")) }));
    } catch ({ code, message }) {
      console.log(JSON.stringify({ code, message }));
    }`;
  return JSON.parse(
    (await exec(process.execPath, ["--input-type=commonjs", "-e", code], { cwd: root })).stdout,
  );
}

test("prefers the local build, then the carried binary, then the platform package", async () => {
  const { root } = await installed({ files: { [IN_PACKAGE]: readFileSync(BUILT) } });
  expect(await load(root)).toEqual({ file: join(root, IN_PACKAGE) });
  for (const name of [CARRIED, "pi-debrief.node"]) {
    copyFileSync(BUILT, join(root, name));
    expect(await load(root)).toEqual({ file: join(root, name) });
  }
});

test("passes over a binary that does not load", async () => {
  const { root } = await installed({
    files: { "pi-debrief.node": foreignBinary(), [CARRIED]: readFileSync(BUILT) },
  });
  expect(await load(root)).toEqual({ file: join(root, CARRIED) });
});

test.each([
  [
    "a clone of main",
    { files: { "Cargo.toml": "" } },
    /Install Rust .*, run `npm run build` in .*without-addon, and/,
  ],
  [
    "a package made from main",
    {},
    /Install Rust .*, delete .*without-addon, repeat the `pi install` or `npm install`/,
  ],
  [
    "a release",
    { fields: { scripts: undefined } },
    /loaded\. Delete .*without-addon, repeat the `pi install`/,
  ],
  [
    "a release from npm",
    { fields: { scripts: undefined, optionalDependencies: {} } },
    /loaded\. Delete .*`npm install --include=optional`/,
  ],
])("tells %s how to mend it", async (_, options, remedy) => {
  const { root } = await installed(options);
  expect(await load(root)).toEqual({
    code: "ADDON_UNAVAILABLE",
    message: expect.stringMatching(remedy),
  });
});

test("sends a platform that no release covers to the source", async () => {
  const { root } = await installed({ fields: { scripts: undefined } });
  const { message } = await load(
    root,
    'Object.defineProperty(process, "platform", { value: "freebsd" });',
  );
  expect(message).toContain(
    `for freebsd-${process.arch} cannot be loaded. No release has a binary for it. Install Rust`,
  );
});

test("the loader, the builds and npm/ agree on the platforms and the version", () => {
  expect(PLATFORMS.map(({ name }) => name)).toEqual(PREBUILT);
  expect(readdirSync(join(PACKAGE, "npm")).sort()).toEqual(PREBUILT.toSorted());
  for (const name of PREBUILT) {
    const [os, cpu] = name.split("-");
    const expected = { name: `pi-debrief-${name}`, version: VERSION, os: [os], cpu: [cpu] };
    expect(manifestIn(join(PACKAGE, "npm", name))).toMatchObject({
      ...expected,
      main: `pi-debrief.${name}.node`,
    });
  }
  expect(manifestIn(PACKAGE)).not.toHaveProperty("optionalDependencies");
});

describe.each(PI_VERSIONS)(
  "Pi %s starts, resets, and says what was tried, when the binary is",
  (version) => {
    test.each([
      ["missing", () => ({}), /^not found$/],
      ["for another platform", () => ({ files: { [CARRIED]: foreignBinary() } }), /\.node|Win32/],
      [
        "of another version",
        () => ({ fields: { version: "99.0.0" }, files: { [CARRIED]: readFileSync(BUILT) } }),
        new RegExp(`^it is version ${VERSION}, and this package is 99.0.0$`),
      ],
    ])("%s", async (_, options, reason) => {
      const { user, root } = await installed({ version, ...options() });
      const [head, ...tried] = (await expectOnlyReset(await user.startPi([root]))).split("\n");

      expect(head).toContain(`native addon for ${PLATFORM} cannot be loaded`);
      expect(head).toContain(root);
      expect(tried.map((line) => line.trim().split(/: (.*)/, 2))).toEqual([
        ["Tried:"],
        ["pi-debrief.node", "not found"],
        [CARRIED, expect.stringMatching(reason)],
        [`package pi-debrief-${PLATFORM}`, "not found"],
      ]);
    });
  },
);
