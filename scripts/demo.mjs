// Drives real Pi through a task that goes wrong, a compaction, a reset and `/postmortem`, and
// prints a verdict and the report. The model is scripted and on loopback. Pi gets a temporary
// folder of its own, which is left for the reader.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createSandbox, PI_VERSIONS, startMockModel, startPi } from "./demo/harness.mjs";
import { scriptedModel } from "./demo/model.mjs";
import { PROJECT } from "./demo/project.mjs";
import { USER } from "./demo/story.mjs";
import { verifiedTask } from "./demo/verify.mjs";
import { BIN, CAPTURE, run } from "./run.mjs";

/** @param {string} text */
function printFramed(text) {
  const rule = "─".repeat(80);
  console.log(`${rule}\n${text.trimEnd()}\n${rule}\n`);
}

console.log(
  `This is real Pi ${PI_VERSIONS[0]} with pi-debrief, and the tools really run. The model is scripted:`,
);
console.log("its words and prices are made up. The findings and citation checks are computed.\n");

const model = await startMockModel(
  scriptedModel(() => sandbox.sessions().flatMap(({ entries }) => entries)),
);
const sandbox = createSandbox({
  baseUrl: model.baseUrl,
  project: "invoices",
  model: {
    reasoning: false,
    contextWindow: 200_000,
    cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 },
  },
  // The session is far shorter than what Pi keeps by default.
  settings: { compaction: { keepRecentTokens: 1 }, retry: { enabled: false } },
  env: { npm_config_update_notifier: "false" },
});
for (const [path, text] of Object.entries(PROJECT)) sandbox.write(path, text);

const pi = await startPi({ sandbox });
try {
  console.log(`1. The task: ${USER.task}`);
  console.log("2. The agent blames floating point. Three test runs fail alike, the last unseen.");
  await pi.prompt(USER.task);
  console.log("   It says that the rounding is now exact. `pi-debrief analyze` says:\n");
  const session = sandbox.sessions()[0]?.file ?? "";
  printFramed(run(process.execPath, [BIN, "analyze", session], CAPTURE));

  console.log("3. /compact: Pi summarises, and a checkpoint is written beside it.");
  await pi.send("compact");

  console.log("4. The user doubts the theory. The agent undoes its edits and resets its context.");
  await pi.send("prompt", { message: USER.doubt });
  const { text: freshStart } = await pi.waitFor((event) => event.method === "set_editor_text");

  console.log("5. The fresh session gets only the handoff, and finds the real cause.");
  await pi.prompt(freshStart);

  console.log("6. /postmortem reviews both attempts.\n");
  await pi.command("/postmortem");
} finally {
  await pi.stop();
  await model.close();
}

const [parent, child] = sandbox.sessions();
const checkpoint = parent?.custom("agent-postmortem-checkpoint")[0];
const review = child?.custom("agent-postmortem")[0];
if (
  !parent ||
  !child ||
  !checkpoint?.artifact_path ||
  !review?.artifact_path ||
  review.status !== "completed"
) {
  throw new Error(`The demo did not end as scripted. Pi said:\n${pi.notices().join("\n")}`);
}

const reportPath = join(sandbox.cwd, review.artifact_path);
const [, body] = readFileSync(reportPath, "utf8").split(/\n---\n\n(.*)/s);
printFramed(body ?? "");
await verifiedTask(printFramed);
console.log(`Abandoned session: ${parent.file}`);
console.log(`Fresh session:     ${child.file}`);
console.log(`Checkpoint:        ${join(sandbox.cwd, checkpoint.artifact_path)}`);
console.log(`Report:            ${reportPath}`);
