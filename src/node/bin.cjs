#!/usr/bin/env node
// The `pi-debrief` command. The addon does all of it; this only passes on the arguments and Ctrl-C.
const { loadAddon } = require("./load.cjs");

async function main() {
  const { Cancellation, runCommand } = loadAddon();
  const cancellation = new Cancellation();
  /** @type {string | undefined} */
  let received;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    // Only once: the first signal lets a review save its report, and a second ends the process.
    process.once(signal, () => {
      received = signal;
      cancellation.cancel();
    });
  }
  process.exitCode = await runCommand(process.argv.slice(2), cancellation);
  // A shell stops its own script only if the signal is what ended us.
  if (received) process.kill(process.pid, received);
}

main().catch((error) => {
  console.error(`error: ${error.message}`);
  // An agent would show a failed hook as an error of its own.
  process.exitCode = process.argv[2] === "hook" ? 0 : 1;
});
