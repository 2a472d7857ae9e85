// `node bench/inbox.mjs [SESSIONS] [RUNS]`: the whole `pi-debrief inbox` command, with many old
// sessions on disk and 50 recent ones. Needs a release build.
import { execFileSync } from "node:child_process";
import { createSandbox } from "../scripts/demo/harness.mjs";
import { BIN } from "../scripts/run.mjs";
import { sessionFolder, writeSession } from "./sessions/project.mjs";
import { printMedians } from "./stopwatch.mjs";

const SESSIONS = Number(process.argv[2] ?? 5000);
const RUNS = Number(process.argv[3] ?? 21);
const RECENT = 50;
const HOUR = 3_600_000;

const sandbox = createSandbox({ baseUrl: "" });
process.on("exit", sandbox.remove);
const folder = sessionFolder(sandbox);
let bytes = 0;
for (let number = 0; number < SESSIONS; number++) {
  const hoursAgo = number < RECENT ? 1 + number / 5 : 48 + number;
  bytes += writeSession(folder, sandbox.cwd, number, Date.now() - hoursAgo * HOUR);
}

/** @param {string[]} args */
const node = (...args) =>
  execFileSync(process.execPath, args, { cwd: sandbox.cwd, env: sandbox.env, encoding: "utf8" });
const { tasks, others } = JSON.parse(node(BIN, "inbox", "--json"));
if (tasks.length + others !== RECENT) throw new Error("The inbox did not read the recent ones.");

console.log(`${SESSIONS} sessions, ${Math.round(bytes / 1e6)} MB, ${RECENT} of them recent.`);
await printMedians(RUNS, async (time) => {
  await time("node -e 0", () => node("-e", "0"));
  await time("pi-debrief inbox", () => node(BIN, "inbox"));
  await time("pi-debrief inbox --all", () => node(BIN, "inbox", "--all"));
});
