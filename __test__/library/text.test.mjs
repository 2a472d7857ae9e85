// The library's text functions, across the boundary. Their properties are tested in Rust.
import { existsSync } from "node:fs";
import { estimateTokens, excerpt, extensionPath, pack, redact } from "pi-debrief";
import { expect, test } from "vitest";

test("estimateTokens knows both estimators", () => {
  expect(estimateTokens("中文abc", "bytes/2")).toBe(5);
  expect(estimateTokens("word ".repeat(100))).toBe(
    estimateTokens("word ".repeat(100), "byte-class"),
  );
  expect(estimateTokens("word ".repeat(100))).toBe(98);
  expect(estimateTokens("")).toBe(0);
});

test("excerpt keeps both ends within the budget, and splits no emoji", () => {
  const cut = excerpt(`start ${"👨‍👩‍👧".repeat(500)} end`, 100);
  expect(cut).toMatch(/^start (👨‍👩‍👧)+ \[…\d+ characters left out…\] (👨‍👩‍👧)+ end$/u);
  expect(estimateTokens(cut)).toBeLessThanOrEqual(100);
  expect([excerpt("short", 100), excerpt("short", 0), excerpt("a\ud83d", 100)]).toEqual([
    "short",
    "",
    "a\ufffd",
  ]);
});

test("pack says what became of each item", () => {
  const long = "word ".repeat(2000);
  const items = [
    { id: "oldest", text: long },
    { id: "short", text: "kept whole" },
    { id: "newest", text: long },
  ];
  const { text, ...fates } = pack(items, 180);
  expect(fates).toEqual({
    included: ["short", "newest"],
    truncated: ["newest"],
    omitted: ["oldest"],
  });
  expect(text).toContain("kept whole");
  expect(estimateTokens(text)).toBeLessThanOrEqual(180);
  expect(pack([], 10)).toEqual({ text: "", included: [], truncated: [], omitted: [] });
});

test("redact hides a key that escapes had split, and leaves a commit hash", () => {
  const hash = `${"0123456789abcdef".repeat(2)}01234567`;
  expect(redact(`ghp_\x1b[1m${"Zq7".repeat(12)}\x1b[0m ${hash}`)).toMatch(
    new RegExp(`^\\[REDACTED:[a-z-]+\\] ${hash}$`),
  );
});

test.for([
  ["text", () => estimateTokens(1)],
  ["estimator", () => estimateTokens("a", "tiktoken")],
  ["maxTokens", () => excerpt("a", -1)],
  ["maxTokens", () => excerpt("a", Number.NaN)],
  ["items", () => pack("a", 1)],
  ["items[1].text", () => pack([{ id: "a", text: "" }, { id: "b" }], 1)],
  ["text", () => redact()],
])("a bad %s is named", ([name, call]) => {
  expect(call).toThrow(
    expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringContaining(name) }),
  );
});

test("extensionPath is the entry that Pi loads", () => {
  expect(extensionPath).toMatch(/index\.ts$/);
  expect(existsSync(extensionPath)).toBe(true);
});
