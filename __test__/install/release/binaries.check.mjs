// Each binary's size and needs, and those of other platforms run under emulation.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CACHE, OLDEST_GLIBC, OLDEST_MACOS } from "../../../scripts/release/platforms.mjs";
import { NODE_ARM64, NODE_MUSL, NODE_WINDOWS } from "../../../scripts/release/runtimes.mjs";
import { PREBUILT } from "../../../src/node/platform.cjs";
import { PROBE } from "../../postmortem/rig.mjs";
import { piCommand } from "../../support/pi.mjs";
import { expectLibrary, machine } from "../rig.mjs";
import { binaryOf, STANDALONE, tarballOf } from "./made.mjs";

const megabytes = (file) => statSync(file).size / 1e6;
const inspect = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured);

test("each binary is under 25 MB", () => {
  const size = (file) => `${megabytes(file).toFixed(2)} MB`;
  for (const name of PREBUILT) {
    console.log(
      `${name}: ${size(binaryOf(name))}, packed ${size(tarballOf(`pi-debrief-${name}`))}`,
    );
    expect.soft(megabytes(binaryOf(name)), name).toBeLessThan(25);
  }
  console.log(`Tarballs: standalone ${size(STANDALONE)}, for npm ${size(tarballOf("pi-debrief"))}`);
});

test.each(["linux-x64-gnu", "linux-arm64-gnu"])(`%s needs only glibc ${OLDEST_GLIBC}`, (name) => {
  const dynamic = inspect("readelf", "--wide", "--dynamic", "--version-info", binaryOf(name));
  const minors = captures(dynamic, /GLIBC_2\.(\d+)/g).map(Number);
  expect(minors).not.toEqual([]);
  expect(Math.max(...minors)).toBeLessThanOrEqual(Number(OLDEST_GLIBC.split(".")[1]));
  for (const library of captures(dynamic, /Shared library: \[(.*)\]/g)) {
    expect(library).toMatch(/^(lib(c|m|dl|rt|pthread)|ld-linux[\w-]*)\.so\.\d$/);
  }
});

test("linux-x64-musl needs only musl", () => {
  const dynamic = inspect("readelf", "--dynamic", binaryOf("linux-x64-musl"));
  expect(captures(dynamic, /Shared library: \[(.*)\]/g)).toEqual(["libc.so"]);
});

/** The load commands of a 64-bit Mach-O file. */
function loadCommands(file) {
  const bytes = readFileSync(file);
  const commands = [];
  for (let at = 32; commands.length < bytes.readUInt32LE(16); at += commands.at(-1).body.length) {
    commands.push({
      type: bytes.readUInt32LE(at),
      body: bytes.subarray(at, at + bytes.readUInt32LE(at + 4)),
    });
  }
  return commands;
}

test.each(["darwin-arm64", "darwin-x64"])(
  `%s asks for macOS ${OLDEST_MACOS} and only its own libraries`,
  (name) => {
    const [LOAD_DYLIB, CODE_SIGNATURE, BUILD_VERSION] = [0xc, 0x1d, 0x32];
    const commands = loadCommands(binaryOf(name));
    const bodies = (wanted) =>
      commands.filter(({ type }) => type === wanted).map(({ body }) => body);
    expect(bodies(BUILD_VERSION).map((body) => `${body.readUInt16LE(14)}.${body[13]}`)).toEqual([
      OLDEST_MACOS,
    ]);

    const libraries = bodies(LOAD_DYLIB).map((body) => body.toString("utf8", body.readUInt32LE(8)));
    expect(libraries.filter((path) => !/^\/(usr\/lib|System\/Library)\//.test(path))).toEqual([]);
    // The certificate verifier's symbols are looked up at load time, so these must be loaded by
    // then.
    expect(libraries.join()).toContain("/Security.framework/");
    expect(libraries.join()).toContain("/CoreFoundation.framework/");
    // Apple silicon loads no unsigned code.
    if (name === "darwin-arm64") expect(bodies(CODE_SIGNATURE)).toHaveLength(1);
  },
);

test("win32-x64-msvc needs only libraries that come with Windows", () => {
  const libraries = captures(
    inspect("objdump", "-p", binaryOf("win32-x64-msvc")),
    /DLL Name: (.*)/g,
  );
  const system =
    /^(api-ms-win-.*|kernel32|ntdll|advapi32|bcrypt|bcryptprimitives|crypt32|userenv|ws2_32)\.dll$/i;
  expect(libraries).not.toEqual([]);
  expect(libraries.filter((name) => !system.test(name))).toEqual([]);
});

test("linux-arm64-gnu works under qemu-user", async () => {
  const consumer = await (await machine()).consumer(STANDALONE);
  const qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", NODE_ARM64];
  expect(await expectLibrary(consumer, qemu)).toContain("Node 22 on linux arm64");
});

test("linux-x64-musl works on musl", async () => {
  const consumer = await (await machine()).consumer(STANDALONE);
  rmSync(join(consumer.cwd, "node_modules", "pi-debrief", "pi-debrief.linux-x64-gnu.node"));
  const musl = [process.env.MUSL_LOADER ?? "/lib/ld-musl-x86_64.so.1", NODE_MUSL];
  expect(await expectLibrary(consumer, musl)).toContain("Node 20 on linux x64");
});

/**
 * Wine 8 lacks bcryptprimitives.dll, which Rust imports one function from. This forwards that
 * function.
 */
function addRandomnessLibrary(prefix) {
  const tools = join(
    CACHE,
    "toolchain",
    "rust",
    "lib",
    "rustlib",
    "x86_64-unknown-linux-gnu",
    "bin",
  );
  const tool = (name, args, input) => execFileSync(join(tools, name), args, { cwd: prefix, input });
  writeFileSync(
    join(prefix, "a.def"),
    "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n",
  );
  tool("llc", ["-filetype=obj", "-o", "a.obj"], 'target triple = "x86_64-pc-windows-msvc"');
  const output = "/out:drive_c/windows/system32/bcryptprimitives.dll";
  tool("rust-lld", [
    "-flavor",
    "link",
    "/dll",
    "/noentry",
    "/machine:x64",
    "/def:a.def",
    "a.obj",
    output,
  ]);
}

test("win32-x64-msvc works under Wine, as a library, as a command and in Pi", async () => {
  const user = await machine();
  const { cwd } = await user.consumer(STANDALONE);
  const prefix = join(user.sandbox.root, "wine");
  const env = {
    ...user.sandbox.env,
    WINEPREFIX: prefix,
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml=",
  };
  onTestFinished(() => void spawnSync("wineserver", ["--kill"], { env }));

  // Node under Wine cannot write to a pipe.
  async function wine(...args) {
    const log = join(user.sandbox.root, "wine.log");
    const file = openSync(log, "w");
    const [status] = await once(
      spawn("wine", args, { cwd, env, stdio: ["ignore", file, file] }),
      "exit",
    );
    closeSync(file);
    const output = readFileSync(log, "utf8");
    expect(status, output).toBe(0);
    return output;
  }
  await wine("winecfg", "-v", "win10");
  addRandomnessLibrary(prefix);

  const root = "node_modules\\pi-debrief";
  expect(
    await wine(NODE_WINDOWS, `${root}/src/node/bin.cjs`, "analyze", "session.jsonl"),
  ).toContain("lamp-driver");
  expect(await wine(NODE_WINDOWS, "use.mjs")).toContain("Node 22 on win32 x64");

  // Node under Wine 8 cannot open a connection, so the model is the probe's, which answers inside
  // Pi.
  const args = ["--model", "probe/own", "-p", "Mend the lamp.", "/postmortem"];
  const [, ...pi] = piCommand({ extensions: [`.\\${root}`, PROBE], args });
  await wine(NODE_WINDOWS, ...pi);
  const [record] = user.sandbox.sessions()[0].custom("agent-postmortem");
  expect(readFileSync(join(cwd, record.artifact_path), "utf8")).toContain("Signed in with plain");
});
