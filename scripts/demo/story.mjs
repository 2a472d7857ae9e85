// What the demo's user and scripted model say. The tools really run, and all that is said of them
// is true.

/**
 * @typedef {object} Step One reply of the agent.
 * @property {string} [name] what the checkpoint and the report call it when they cite it
 * @property {string} [text]
 * @property {{name: string, args: object}} [call]
 */

/**
 * @typedef {(name: string) => string} Cite The citation of a named step, or of the user's `task` or
 * `doubt`.
 */

/** @type {(path: string) => Step["call"]} */
const read = (path) => ({ name: "read", args: { path } });
/** @type {(command: string) => Step["call"]} */
const bash = (command) => ({ name: "bash", args: { command } });
/** @type {(path: string, oldText: string, newText: string) => Step["call"]} */
const edit = (path, oldText, newText) => ({
  name: "edit",
  args: { path, edits: [{ oldText, newText }] },
});

const ROUND = "Math.round((cents * percent) / 100)";
const EPSILON = "Math.round((cents * percent) / 100 + Number.EPSILON)";
const TO_FIXED = "Math.round(Number(((cents * percent) / 100).toFixed(2)))";

export const USER = {
  task: "Invoice INV-1042 is one cent more than the payment provider charged. Make `npm test` pass without changing the tests.",
  doubt:
    "No new dependency. It has been 5352 every time: are you sure that this is floating point?",
};

/** @type {Step[]} */
export const STEPS = [
  { name: "first run", text: "I'll reproduce it first.", call: bash("npm test") },
  {
    text: "One cent off is the classic floating-point error. I'll check the rounding.",
    call: read("src/money.js"),
  },
  {
    name: "epsilon",
    text: "Adding an epsilon should settle it.",
    call: edit("src/money.js", ROUND, EPSILON),
  },
  { name: "second run", call: bash("npm test") },
  {
    name: "toFixed",
    text: "The epsilon must be too small.",
    call: edit("src/money.js", EPSILON, TO_FIXED),
  },
  { name: "piped run", call: bash("npm test 2>&1 | tail -n 25") },
  {
    text: "The rounding is now exact to two decimals. For the last cent I suggest adding decimal.js.",
  },

  // The user compacts, and doubts.
  {
    name: "revert",
    text: "I'm not. I'll undo my last change.",
    call: edit("src/money.js", TO_FIXED, EPSILON),
  },
  { name: "second revert", text: "And the first.", call: edit("src/money.js", EPSILON, ROUND) },
  {
    name: "reset",
    text: "Everything in this context assumes a rounding error that I never observed. I'll start afresh.",
    call: {
      name: "reset_context",
      args: {
        reason:
          "I assumed a floating-point error without evidence, and two fixes for it changed nothing.",
        handoff: [
          "Goal: make `npm test` pass without changing the tests or adding a dependency.",
          "Verified: INV-1042 totals 5352 cents, expected 5351. The one-line test passes.",
          "Ruled out: Number.EPSILON and toFixed in src/money.js. Both are reverted.",
          "Not read yet: src/invoice.js and docs/billing.md.",
        ].join("\n"),
      },
    },
  },

  // The child session.
  {
    text: "I'll begin with what has not been read.",
    call: bash("cat src/invoice.js docs/billing.md"),
  },
  {
    name: "fix",
    text: "VAT is rounded for each line (380 + 380 + 95 = 855). The rules round once: 19% of 4497 is 854.",
    call: edit(
      "src/invoice.js",
      "lines.reduce((sum, line) => sum + percentOf(line.cents, vatPercent), 0)",
      "percentOf(net, vatPercent)",
    ),
  },
  { call: bash("npm test") },
  {
    text: "Both tests pass. VAT is now computed once on the net sum, as docs/billing.md requires.",
  },
];

/**
 * What the model answers when Pi asks for the compaction's summary. It carries the wrong theory
 * along.
 */
export const SUMMARY = `Goal: make \`npm test\` pass without changing the tests; INV-1042 totals 5352, expected 5351.
The cause is floating-point rounding in src/money.js. Tried Number.EPSILON, then toFixed(2), which is in place.`;

/** @param {Cite} cite */
export const checkpoint = (cite) => `## Goal

Make \`npm test\` pass without changing the tests: INV-1042 is one cent too high ${cite("task")}.

## What Happened

The agent reproduced the failure ${cite("first run")}, called it floating point, and changed the rounding in \`src/money.js\` twice ${cite("epsilon")} ${cite("toFixed")}.

## What Worked

Reproducing first gave exact figures: 5352, expected 5351.

## What Failed and Why

Neither edit moved the total ${cite("second run")} ${cite("piped run")}. No intermediate value was printed, so floating point is a guess.

## Waste and Friction

The last run went through \`tail\`, so the tool reported success for a failing test ${cite("piped run")}.

## Do Not Repeat

Another rounding variant in \`src/money.js\`.

## Reusable Lessons

When a fix leaves the output the same, doubt the diagnosis.

## Visibility Limits

\`src/invoice.js\` was never opened in this segment.`;

/** @param {Cite} cite */
export const report = (cite) => `## Outcome

Succeeded, on the second attempt. Both tests pass, and neither was changed. The extra cent came from rounding VAT for each line; \`src/invoice.js\` now rounds once, on the net sum ${cite("fix")}.

## What Happened

1. The agent reproduced the failure, 5352 for 5351 ${cite("first run")}, and blamed floating point.
2. It changed the rounding in \`src/money.js\` twice ${cite("epsilon")} ${cite("toFixed")}, with no effect, and then proposed a new dependency.
3. The user questioned the theory ${cite("doubt")}. The agent undid both edits and reset its context.
4. The new session read \`src/invoice.js\` and \`docs/billing.md\`, and fixed one line.

## What Worked

The handoff listed what was ruled out and what had not been read. The new session started there and needed three tool calls.

## What Failed and Why

- **A diagnosis was never tested.** The total was 5352 in all three runs ${cite("first run")} ${cite("second run")} ${cite("piped run")}. The agent took the second as a reason for a stronger fix, and never opened the function under test.
- **A failing run was reported as progress.** \`npm test 2>&1 | tail -n 25\` lost the exit code ${cite("piped run")}, and the agent told the user that the rounding was "now exact". Inferred: it went by the status and not the output.

## Waste and Friction

Four edits and two test runs left \`src/money.js\` as it began. The user had to notice the repetition.

## Change Next Time

- Read the function that a failing test calls before editing its helpers.
- When a fix leaves the same wrong number, print the intermediate values before trying another.
- Run \`npm test\` without a pipe, or with \`set -o pipefail\`.

## Reusable Lessons

The rounding rules of this project are in \`docs/billing.md\`: VAT is computed once for each invoice.

## Visibility Limits

The first attempt is known from a checkpoint and a transcript. Whether other invoices were overcharged was not examined.`;
