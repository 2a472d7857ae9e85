// Made-up sessions for the benchmarks. Their text is this project's own source, so it escapes as
// real code does.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.mjs";

/** @typedef {{ type: string, [field: string]: unknown }} Entry */

const SOURCE = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .sort()
  .map((name) => readFileSync(join(ROOT, "src", name), "utf8"))
  .join("");
const USAGE = {
  input: 9,
  output: 300,
  cacheRead: 90_000,
  cacheWrite: 900,
  cost: { input: 0.001, total: 0.06 },
};

/** @type {(seed: number, length: number) => string} */
const code = (seed, length) =>
  SOURCE.slice((seed * 7919) % (SOURCE.length - length)).slice(0, length);

/** @type {(fields: object) => Entry} */
const message = (fields) => ({
  type: "message",
  timestamp: "2026-01-01T00:00:00.000Z",
  message: fields,
});

/** @type {(text: string) => Entry} */
export const user = (text) => message({ role: "user", content: [{ type: "text", text }] });

/**
 * @type {(name: string, args: object, text: string, more?: { isError?: boolean, details?: object })
 * => Entry[]}
 */
export const toolUse = (name, args, text, more) => [
  message({
    role: "assistant",
    content: [
      {
        type: "text",
        text: "Next I will look at this part, and see whether it explains what we saw before.",
      },
      { type: "toolCall", id: "call", name, arguments: args },
    ],
    usage: USAGE,
    stopReason: "toolUse",
  }),
  message({
    role: "toolResult",
    toolCallId: "call",
    toolName: name,
    content: [{ type: "text", text }],
    ...more,
  }),
];

/**
 * About 2.4 MB in 1,000 entries: reads, edits, searches and builds, some of which fail, and two
 * compactions.
 */
export function typicalSession() {
  return Array.from({ length: 110 }, (_, n) => {
    const path = `src/module${n}.ts`;
    const edit = { path, edits: [{ oldText: code(n, 1800), newText: code(n + 1, 2200) }] };
    const error = `${path}(8,3): error TS2304: Cannot find name 'rate${n}'.\n\nCommand exited with code 2`;
    return [
      user(`Now move part ${n} into a module of its own, and keep its behaviour as it is.`),
      ...toolUse("read", { path }, code(n + 2, 7000)),
      ...toolUse("bash", { command: `grep -rn part${n} src | head -50` }, code(n + 3, 2500)),
      ...toolUse("edit", edit, "Successfully replaced 1 block.", {
        details: { diff: code(n + 4, 3500) },
      }),
      ...toolUse("bash", { command: "npm run check" }, n % 6 ? "Checked 200 files." : error, {
        isError: n % 6 === 0,
      }),
      ...(n % 40 === 39
        ? [{ type: "compaction", summary: code(n, 4000), tokensBefore: 170_000 }]
        : []),
    ];
  }).flat();
}
