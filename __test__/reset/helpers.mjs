// Steps that the reset's tests share.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "../support/mock-model.mjs";
import { PACKAGE } from "../support/sandbox.mjs";

export const OPENING = "This is a fresh start: the previous context was reset.";

export const resetCall = (args = {}) =>
  call("reset_context", { reason: "Anchored to the cache theory", handoff: "The bug is in the parser.", ...args });

export const batch = (...replies) => ({ toolCalls: replies.flatMap((reply) => reply.toolCalls) });

/** Sends a message that leads to a reset. Resolves, once the card has come, with it and the child's editor text. */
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
    .map(({ message }) => ({ tool: message.toolName, isError: message.isError, text: message.content[0].text }));

export const occurrences = (text, part) => text.split(part).length - 1;
