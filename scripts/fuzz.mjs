// `npm run fuzz -- [TARGET...] [--minutes N]`: runs cargo-fuzz on the targets named, or on all, ten
// minutes each.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { OTHER_AGENTS, TROUBLED, written } from "./demo/harness.mjs";
import { prepareFuzzCrate } from "./fuzz-crate.mjs";
import { ROOT, run } from "./run.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: "string", default: "10" } },
});
const seconds = Math.ceil(Number(values.minutes) * 60);
if (!(seconds > 0)) throw new Error("--minutes takes a number above 0.");

/** @type {(folder: string, extension: string) => string[]} */
const textsIn = (folder, extension) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(extension))
    .map((name) => readFileSync(join(ROOT, folder, name), "utf8"));

/**
 * The strings in a folder's unit tests, which spell out every form that its parser knows.
 * @param {string} folder
 */
const literalsIn = (folder) =>
  textsIn(folder, "tests.rs").flatMap((text) =>
    (text.match(/(?<=")(?:[^"\\\n]|\\.)+(?=")/g) ?? []).map((literal) =>
      literal.replaceAll("\\n", "\n"),
    ),
  );

/** Each run of a real tool, as a session of one call. @param {string} sample */
function asSession(sample) {
  const call = {
    type: "toolCall",
    id: "c",
    name: "bash",
    arguments: { command: sample.split("\n", 1)[0] },
  };
  const content = [{ type: "text", text: sample.split("\noutput:\n")[1] }];
  return [
    { role: "assistant", content: [call] },
    {
      role: "toolResult",
      toolCallId: "c",
      toolName: "bash",
      content,
      isError: !sample.includes("exit: 0"),
    },
  ]
    .map((message) => JSON.stringify({ type: "message", message }))
    .join("\n");
}

const reports = textsIn("__test__/fixtures", ".md");
const runs = textsIn("src/diagnosis/samples", ".txt").flatMap((text) => text.split("\n\n$ "));
/** What each target starts from. */
const SEEDS = {
  session: [
    ...textsIn("__test__/fixtures", ".jsonl"),
    ...runs.map(asSession),
    ...OTHER_AGENTS.map((agent) => written(agent, TROUBLED)),
  ],
  front_matter: reports,
  event_stream: textsIn("__test__/fuzz/streams", ".txt"),
  citations: reports,
  lessons: [...reports, ...literalsIn("src/lessons")],
  redaction: literalsIn("src/text/redact"),
};

const crate = prepareFuzzCrate();
for (const target of positionals.length > 0 ? positionals : Object.keys(SEEDS)) {
  const seeds = Object.entries(SEEDS).find(([name]) => name === target)?.[1];
  if (!seeds)
    throw new Error(`There is no target ${target}. Choose from ${Object.keys(SEEDS).join(", ")}.`);
  const corpus = join(ROOT, "target", "fuzz", "corpus", target);
  mkdirSync(corpus, { recursive: true });
  for (const [index, seed] of seeds.entries()) writeFileSync(join(corpus, `seed-${index}`), seed);
  // The parsers have no unsafe code, so a sanitizer would only slow them, and need nightly Rust.
  const build = [
    `--fuzz-dir=${crate}`,
    `--target-dir=${join(ROOT, "target", "fuzz")}`,
    "--sanitizer=none",
  ];
  const limits = [
    `-max_total_time=${seconds}`,
    "-timeout=20",
    "-max_len=32768",
    "-print_final_stats=1",
  ];
  run("cargo", ["fuzz", "run", ...build, "--codegen-units=16", target, corpus, "--", ...limits]);
}
