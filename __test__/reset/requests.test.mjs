// How the user's requests are told apart from our own text, and fitted into the editor.
import { expect, test } from "vitest";
import { freshStartMessage } from "../../src/extension/reset/message.ts";
import { fitRequests, ownRequests } from "../../src/extension/reset/requests.ts";

const size = (requests) => [...requests.join("\n---\n")].length;

test("requests that do not all fit keep the first and the newest, and count the gap", () => {
  const requests = Array.from({ length: 100 }, (_, index) => `${index} ${"汉".repeat(300)}`);
  const [first, gap, ...newest] = fitRequests(requests);
  expect(first).toBe(requests[0]);
  expect(newest).toEqual(requests.slice(-11));
  expect(gap).toBe("[… 88 messages left out …]");
});

test("any mix of lengths stays within 4,000 characters, keeps both ends and splits no emoji", () => {
  const lengths = [1, 600, 790, 801, 3000];
  const family = "👨‍👩‍👧";
  const mixes = lengths.flatMap((a) => [
    [a],
    ...lengths.flatMap((b) => [[a, b], ...lengths.map((c) => [a, b, c])]),
  ]);
  for (const mix of mixes) {
    const requests = mix.map((length, index) => index + family.repeat(length));
    const fitted = fitRequests(requests);
    expect(size(fitted)).toBeLessThanOrEqual(4000);
    expect([fitted[0][0], fitted.at(-1)[0]]).toEqual(["0", `${mix.length - 1}`]);
    expect(fitted.join("").replaceAll(family, "")).not.toMatch(/\p{Extended_Pictographic}/u);
    if (size(requests) <= 4000) expect(fitted).toEqual(requests);
    else expect(fitted.join("")).toContain("left out");
  }
});

test("of a fresh-start message that the user edited, only the user's lines count as a request", () => {
  const record = {
    reset_id: "0123456789",
    trigger: "tool",
    reason: "stuck",
    handoff: "Fact\tone\nWrong fact",
  };
  const message = freshStartMessage(record, ["Fix the parser"]);
  const requestsAfter = (content) =>
    ownRequests([
      {
        type: "custom",
        customType: "debrief-fresh-start",
        data: { message, draft: "", requests: ["Fix the parser"] },
      },
      { type: "message", message: { role: "user", content } },
    ]);
  const edited = message.replace("\nWrong fact", "").replace("\t", "    ");
  expect(requestsAfter(`${edited}\n\nUse a lexer.\n\nNo regex.`)).toEqual([
    "Fix the parser",
    "Use a lexer.\n\nNo regex.",
  ]);
  expect(requestsAfter("Something else entirely")).toEqual(["Something else entirely"]);
});
