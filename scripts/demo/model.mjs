// The demo's scripted model: it tells the story, cites only refs that its request shows, and counts
// its tokens.
import { isSummaryRequest } from "./harness.mjs";
import { checkpoint, report, STEPS, SUMMARY, USER } from "./story.mjs";

/** @import { Entry, Reply, Request } from "./harness.mjs" */

/** @param {unknown} value */
const tokensIn = (value) => Math.round(JSON.stringify(value).length / 3.6);

/**
 * @param {() => Entry[]} readEntries all that Pi has saved so far, in every session
 * @returns {(request: Request, index: number) => Reply}
 */
export function scriptedModel(readEntries) {
  const steps = [...STEPS];
  /** The id of the tool call that each named step made. @type {Map<string, string>} */
  const callIds = new Map();
  /**
   * The previous request of the conversation, which a provider would have cached. @type {unknown[]}
   */
  let cached = [];

  /** @type {(request: Request) => import("./story.mjs").Cite} */
  const citeFrom = (request) => (name) => {
    const mark = JSON.stringify(callIds.get(name) ?? USER[/** @type {keyof typeof USER} */ (name)]);
    const entry = readEntries().findLast(
      ({ id, message }) =>
        message && JSON.stringify(message).includes(mark) && request.text.includes(`[#${id}]`),
    );
    if (!entry) throw new Error(`the request shows no ref for "${name}"`);
    return `[#${entry.id}]`;
  };

  /** @type {(request: Request, index: number) => Reply} */
  function answer(request, index) {
    if (isSummaryRequest(request)) return { text: SUMMARY };
    if (request.tools.length === 0) return { text: checkpoint(citeFrom(request)) };
    const step = steps.shift();
    if (!step) return { text: report(citeFrom(request)) };
    if (step.name) callIds.set(step.name, `call_${index}_0`);
    return { text: step.text, toolCalls: step.call && [step.call] };
  }

  return (request, index) => {
    const reply = answer(request, index);
    const parts = [request.body.tools ?? [], ...request.body.messages];
    const shared = parts.findIndex(
      (part, at) => JSON.stringify(part) !== JSON.stringify(cached[at]),
    );
    if (request.tools.length > 0) cached = parts;
    const usage = {
      input: tokensIn(parts),
      cached: tokensIn(parts.slice(0, shared)),
      output: tokensIn(reply),
    };
    return { ...reply, usage };
  };
}
