#!/usr/bin/env node
// The `pi-debrief` command. The addon does all of it; this only passes on arguments and signals.
const { join } = require("node:path");
const { loadAddon } = require("./load.cjs");

async function main() {
  const { Cancellation, runCommand } = loadAddon();
  const cancellation = new Cancellation();
  /** @type {string | undefined} */
  let received;
  /** @param {string} signal */
  const stop = (signal) => {
    received = signal;
    cancellation.cancel();
  };
  // Only once: the first signal lets a review save its report, and a second ends the process.
  process.once("SIGINT", stop).once("SIGTERM", stop);
  // A closing terminal can send this twice: once from the shell and once from the system.
  process.on("SIGHUP", stop);
  const packageDir = join(__dirname, "..", "..");
  const args = process.argv.slice(2);
  // A hook works out when a call ended, so Node's own start must not count.
  if (args[0] === "hook") args.splice(1, 0, `--fired-at=${Math.round(performance.timeOrigin)}`);
  process.exitCode = await runCommand(args, packageDir, cancellation);
  process.off("SIGHUP", stop);
  // A shell stops its own script only if the signal is what ended us.
  if (received) process.kill(process.pid, received);
}

main().catch((error) => {
  console.error(`error: ${error.message}`);
  // An agent would show a failed hook as an error of its own.
  process.exitCode = process.argv[2] === "hook" ? 0 : 1;
});
