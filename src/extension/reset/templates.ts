// Notes what the user typed for a prompt template. Pi saves only the text that it expands to.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { guarded } from "../output.ts";
import { TEMPLATE, type UsedTemplate } from "./entries.ts";
import { textOf } from "./message.ts";
import { type Queued, takeDelivered } from "./pending.ts";

export function noteTemplates(pi: ExtensionAPI): void {
  let waiting: Queued[] = [];

  pi.on("input", ({ text, streamingBehavior }, ctx) => {
    if (!ctx.hasPendingMessages()) waiting = [];
    waiting.push({ text, steers: streamingBehavior !== "followUp" });
  });

  pi.on(
    "message_start",
    guarded("Noting the template", ({ message }) => {
      if (message.role !== "user") return;
      const sent = textOf(message.content);
      const typed = takeDelivered(waiting, sent)?.text;
      const name = /^\/(\S+)/.exec(typed ?? "")?.[1];
      if (!typed || !name || typed === sent) return;
      const template = pi.getCommands().find((it) => it.source === "prompt" && it.name === name);
      if (template)
        pi.appendEntry<UsedTemplate>(TEMPLATE, { typed, path: template.sourceInfo.path });
    }),
  );
}
