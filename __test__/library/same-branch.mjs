// Compares the branch that the library reads with the one that Pi's own SessionManager gives.
import { readFileSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { analyze, transcript } from "pi-debrief";
import { expect } from "vitest";
import { saved, scratchFolder } from "./session-files.mjs";

/** Pi gets a copy, because it rewrites what it opens. */
export const openInPi = (file) => SessionManager.open(saved(readFileSync(file)), scratchFolder());

/** Returns Pi's branch. */
export async function expectSameBranch(file, leaf) {
  const manager = openInPi(file);
  const branch = manager.getBranch(leaf);
  const { session, totals, damage } = await analyze(file, { leaf });
  const withRole = (role) => branch.filter(({ message }) => message?.role === role);
  const times = branch.map(({ timestamp }) => Date.parse(timestamp));
  expect(damage).toEqual([]);
  expect(totals).toMatchObject({
    userMessages: withRole("user").length,
    assistantMessages: withRole("assistant").length,
    toolResults: withRole("toolResult").length,
    compactions: branch.filter(({ type }) => type === "compaction").length,
    durationMs: Math.max(...times) - Math.min(...times),
  });

  // Pi gives the entries of format 1 new ids, in the order of their lines.
  const lines = new Map(manager.getEntries().map(({ id }, index) => [id, `L${index + 2}`]));
  const refOf = ({ id }) => (session.formatVersion === 1 ? lines.get(id) : id);
  const { text } = await transcript(file, { leaf, maxTokens: Number.POSITIVE_INFINITY });
  const shown = Array.from(text.matchAll(/^\[#(\w+)\]/gm), ([, ref]) => ref);
  expect(shown).toEqual(branch.map(refOf).filter((ref) => shown.includes(ref)));
  const removed = branch
    .filter(({ replacement }) => replacement === null)
    .map(({ targetId }) => targetId);
  const requests = withRole("user").filter(({ id }) => !removed.includes(id));
  expect(shown).toEqual(expect.arrayContaining(requests.map(refOf)));
  return branch;
}
