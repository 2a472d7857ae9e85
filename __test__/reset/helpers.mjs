// Steps that the reset's tests share.
import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { call } from "../support/mock-model.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import { scenario } from "../support/scenario.mjs";

export const OPENING = "This is a fresh start: the previous context was reset.";

export const resetCall = (args = {}) =>
  call("reset_context", {
    reason: "Anchored to the cache theory",
    handoff: "The bug is in the parser.",
    ...args,
  });

export const batch = (...replies) => ({ toolCalls: replies.flatMap((reply) => reply.toolCalls) });

/**
 * Sends a message that leads to a reset. Resolves, once the card has come, with it and the child's
 * editor text.
 */
export async function resetBy(pi, message) {
  const from = pi.events.length;
  await pi.send("prompt", { message });
  return arrival(pi, from);
}

export async function arrival(pi, from = 0) {
  const card = await pi.waitForNotice(/^Context reset/, { from });
  return { card: card.message, editor: editorText(pi) };
}

export const editorText = (pi) => pi.ui("set_editor_text").at(-1)?.text;

/** Options that load this package and then another extension, given as the body of its factory. */
export function withExtension(sandbox, body) {
  const file = join(sandbox.root, "other.mjs");
  writeFileSync(file, `export default function (pi) {\n${body}\n}\n`);
  return { extensions: [PACKAGE, file] };
}

export const toolResults = (session) =>
  session.entries
    .filter((entry) => entry.message?.role === "toolResult")
    .map(({ message }) => ({
      tool: message.toolName,
      isError: message.isError,
      text: message.content[0].text,
    }));

export const occurrences = (text, part) => text.split(part).length - 1;

export const fileOf = async (pi) => (await pi.send("get_state")).sessionFile;

export const typeError = (name) => `src/config.ts(3,1): error TS2304: Cannot find name '${name}'.`;

/** A call that runs the project's `npm test`, which `projectWithCheck` defines. */
export const CHECK = call("bash", { command: "npm test" });

/** A call that sets what the check prints. It fails unless that is "ok". */
export const breakWith = (text) => call("write", { path: "src/result.js", content: text });

/** Gives the project an `npm` of its own, which starts much sooner than the real one. */
export function projectWithCheck(sandbox) {
  const npm = sandbox.write(
    "../bin/npm",
    '#!/bin/sh\ncat src/result.js\ntest "$(cat src/result.js)" = ok\n',
  );
  chmodSync(npm, 0o755);
  sandbox.env.PATH = dirname(npm) + delimiter + sandbox.env.PATH;
}

export async function scenarioWithCheck(options) {
  const started = await scenario(options);
  projectWithCheck(started.sandbox);
  return started;
}

export const times = (count, ...replies) => Array(count).fill(replies).flat();
