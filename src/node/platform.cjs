// Platforms, named as napi-rs names them.
const { existsSync, readFileSync } = require("node:fs");

/** Those that a release has a binary for. */
exports.PREBUILT = [
  "linux-x64-gnu",
  "linux-arm64-gnu",
  "linux-x64-musl",
  "darwin-arm64",
  "darwin-x64",
  "win32-x64-msvc",
];

exports.currentPlatform = function currentPlatform() {
  const { platform, arch } = process;
  if (platform === "linux") return `linux-${arch}-${runsOnMusl() ? "musl" : "gnu"}`;
  return platform === "win32" ? `win32-${arch}-msvc` : `${platform}-${arch}`;
};

/** A machine can have both C libraries, so this asks which one the process has loaded. */
function runsOnMusl() {
  const maps = "/proc/self/maps";
  return existsSync(maps) && /\/ld-musl-|musl\/libc\.so/.test(readFileSync(maps, "latin1"));
}
