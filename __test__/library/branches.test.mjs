// The reader, on sessions that real Pi wrote.
import { fileURLToPath } from "node:url";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { analyze, transcript } from "pi-debrief";
import { expect, test } from "vitest";
import { call } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import { expectSameBranch } from "./same-branch.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test.for(PI_VERSIONS)(
  "each branch equals Pi's, through a retry, a rewind and a fork (Pi %s)",
  async (version) => {
    const { rpc, sandbox } = await scenario({
      version,
      script: [
        call("bash", { command: "echo hello" }),
        { text: "Seen." },
        { status: 500, error: "overloaded" },
      ],
      model: { input: ["text", "image"] },
      settings: { retry: { baseDelayMs: 1 }, compaction: { keepRecentTokens: 1 } },
    });
    const pi = await rpc([], {
      extensions: [fileURLToPath(new URL("rewind.ts", import.meta.url))],
    });
    await pi.send("prompt", {
      message: "Look.",
      images: [{ type: "image", data: PIXEL, mimeType: "image/png" }],
    });
    await pi.waitFor("agent_settled");
    await pi.prompt("RETRIED");
    await pi.send("bash", { command: "echo PRIVATE", excludeFromContext: true });
    await pi.prompt("ABANDONED");
    const idOf = async (text) =>
      (await pi.send("get_fork_messages")).messages.find((m) => m.text === text).entryId;
    await pi.command(`/rewind ${await idOf("ABANDONED")}`);
    await pi.prompt("KEPT");
    await pi.send("compact");
    await pi.prompt("LAST");
    const { cost } = await pi.send("get_session_stats");
    await pi.send("fork", { entryId: await idOf("LAST") });
    await pi.prompt("FORKED");
    await pi.stop();

    const [original, fork] = sandbox.sessions();
    for (const { file, entries } of [original, fork]) {
      await expectSameBranch(file);
      for (const { id } of entries) await expectSameBranch(file, id);
    }
    const { text } = await transcript(original.file);
    expect(text).toMatch(
      /\[image\].*hello.*RETRIED.*PROVIDER ERROR.*overloaded.*abandoned branch.*KEPT.*compaction.*LAST/s,
    );
    expect(text).not.toMatch(new RegExp(`PRIVATE|ABANDONED|${PIXEL.slice(0, 12)}`));
    const { fileCost, totals } = await analyze(original.file);
    expect(fileCost).toBeCloseTo(cost, 10);
    expect(totals.cost).toBeLessThan(fileCost);
    expect((await analyze(fork.file)).session.parentSession).toBe(original.file);

    const editor = SessionManager.open(fork.file);
    const [first, second] = editor.getBranch().filter(({ message }) => message?.role === "user");
    editor.appendContextEdit(first.id, { content: "REWORDED" });
    editor.appendContextEdit(second.id, null);
    await expectSameBranch(fork.file);
    expect((await transcript(fork.file)).text.match(/Look|REWORDED|RETRIED|FORKED/g)).toEqual([
      "REWORDED",
      "FORKED",
    ]);
  },
);
