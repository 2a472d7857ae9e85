// Times `pi-debrief lessons --json`, Node's start included, on generated reports. Needs a release
// build. It fails if 1,000 reports take a second, or 10,000 more than 15 times that.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../src/node/bin.cjs", import.meta.url));
const RUNS = 5;
const LESSONS_PER_REPORT = 5;
const OTHER_SECTIONS =
  "- The test failed again with the same error, and the agent edited the wrong file [#a1b2c3d4].\n".repeat(
    60,
  );

let seed = 1;
/** @type {(limit: number) => number} */
const random = (limit) => {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
};
/** @type {(rank: number) => string} */
const word = (rank) =>
  [...rank.toString(10)]
    .map((digit) => ["ba", "ko", "mi", "tu", "ra", "ni", "po", "lu", "da", "vo"][Number(digit)])
    .join("");
/** @type {(count: number, rank: () => number) => string} */
const words = (count, rank) => Array.from({ length: count }, () => word(rank())).join(" ");
/** @type {(rank: () => number) => string} */
const sentence = (rank) =>
  `When ${words(4, rank)}, run \`${words(2, rank)}\` before ${words(5, rank)}`;
/** A few words are common and most are rare, as in real text. */
const zipf = () => Math.floor(5000 ** (random(1e6) / 1e6));
const RECURRING = Array.from({ length: 200 }, () => sentence(zipf));

/** @type {Record<string, () => string>} */
const CORPORA = {
  "half recur, reworded": () =>
    random(2) ? `${RECURRING[random(200)]} ${word(zipf())}` : sentence(zipf),
  "all differ, from 100 words": () => sentence(() => random(100)),
  "all differ, Chinese": () =>
    Array.from({ length: 30 }, () => String.fromCodePoint(0x4e00 + zipf())).join(""),
};

/** @type {(project: string, count: number, lesson: () => string) => void} */
function writeReports(project, count, lesson) {
  const folder = join(project, ".agent-postmortem", "reports");
  mkdirSync(folder, { recursive: true });
  for (let index = 0; index < count; index++) {
    const time = new Date(Date.UTC(2026, 0, 1, index)).toISOString();
    const head = `schema_version: "agent-postmortem-v1"\nsession_id: "s${index}"\ncompleted_at: "${time}"\nstatus: "completed"`;
    const lessons = Array.from(
      { length: LESSONS_PER_REPORT },
      () => `- ${lesson()} [#a1b2c3d4].\n`,
    ).join("");
    const body = `## What Happened\n\n${OTHER_SECTIONS}\n## Reusable Lessons\n\n${lessons}\n## Visibility Limits\n\nNone.\n`;
    writeFileSync(join(folder, `${index}.md`), `---\n${head}\n---\n\n${body}`);
  }
  writeFileSync(
    join(project, "AGENTS.md"),
    Array.from({ length: 100 }, () => `- ${lesson()}.\n`).join(""),
  );
}

/** @type {(count: number, lesson: () => string) => {ms: number, groups: number}} */
function measure(count, lesson) {
  const project = mkdtempSync(join(tmpdir(), "pi-debrief-bench-"));
  try {
    writeReports(project, count, lesson);
    let groups = 0;
    const times = Array.from({ length: RUNS }, () => {
      const start = performance.now();
      const { stdout, stderr, status } = spawnSync(
        process.execPath,
        [BIN, "lessons", project, "--json"],
        {
          maxBuffer: 2 ** 30,
        },
      );
      const elapsed = performance.now() - start;
      const found = status === 0 && JSON.parse(stdout.toString());
      if (found.completedReports !== count) throw new Error(`Not every report was read. ${stderr}`);
      groups = found.lessons.length;
      return elapsed;
    });
    return {
      ms: Math.round(times.sort((left, right) => left - right)[RUNS >> 1] ?? Number.NaN),
      groups,
    };
  } finally {
    rmSync(project, { recursive: true });
  }
}

console.log(
  `Median of ${RUNS} runs. Each report has about 6 KB and ${LESSONS_PER_REPORT} lessons.\n`,
);
console.log("| Lessons | 1,000 reports | 10,000 reports | Ratio |\n|---|---|---|---|");
for (const [name, lesson] of Object.entries(CORPORA)) {
  const [small, large] = [measure(1000, lesson), measure(10_000, lesson)];
  const cells = [small, large].map(({ ms, groups }) => `${ms} ms, ${groups} groups`);
  console.log(`| ${name} | ${cells.join(" | ")} | ${(large.ms / small.ms).toFixed(1)} |`);
  if (!(small.ms < 1000 && large.ms <= 15 * small.ms)) process.exitCode = 1;
}
