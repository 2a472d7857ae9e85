// `node bench/command.mjs`: how much longer `pi-debrief analyze` takes on a small session than Node
// takes to do nothing.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BIN, CAPTURE, run } from "../scripts/run.mjs";
import { writeRepeated } from "./sessions/scale.mjs";
import { typicalSession } from "./sessions/synthetic.mjs";
import { printMedians } from "./stopwatch.mjs";

const [RUNS, ENTRIES] = [31, 50];

const scratch = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const session = writeRepeated(
  join(scratch, "session.jsonl"),
  typicalSession().slice(0, ENTRIES),
  1,
);

console.log(`A session of ${ENTRIES} entries, ${Math.round(statSync(session).size / 1000)} kB.`);
const [bare = 0, ours = 0] = await printMedians(RUNS, async (time) => {
  await time("node -e 0", () => run(process.execPath, ["-e", "0"], CAPTURE));
  await time("pi-debrief analyze", () => run(process.execPath, [BIN, "analyze", session], CAPTURE));
});
console.log(`\nThe command adds ${Math.round(ours - bare)} ms.`);
