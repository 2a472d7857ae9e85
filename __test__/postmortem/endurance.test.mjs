// Many compactions in one Pi process: a checkpoint leaves nothing behind.
import { expect, test } from "vitest";
import { ownPi } from "./rig.mjs";

const MiB = 2 ** 20;

test.skipIf(process.platform === "win32")(
  "200 compactions add no memory, handles or listeners",
  async () => {
    // V8's space for young objects and malloc's arenas grow and shrink with the machine's load.
    const env = { NODE_OPTIONS: "--expose-gc --max-semi-space-size=2", MALLOC_ARENA_MAX: "2" };
    const { start, queues } = await ownPi({ env });
    const rig = await start();
    // Only the file holds a reflection, so Pi's own session stays small, and 200 kept reflections
    // would be 50 MiB.
    const reflection = { text: "A long reflection. ".repeat(14_000) };
    async function compact(times) {
      for (let round = 0; round < times; round++) {
        queues.agent.push({ text: "Done.", usage: { input: 95_000 } });
        queues.checkpoint.push(reflection);
        await rig.pi.prompt("Go on.");
      }
      await rig.pi.command("/probe-resources");
      return JSON.parse(rig.notices().at(-1));
    }

    const before = await compact(30);
    const after = await compact(200);

    expect(rig.files("checkpoints")).toHaveLength(230);
    expect(after.heapUsed + after.external - before.heapUsed - before.external).toBeLessThan(
      10 * MiB,
    );
    expect(after.rss - before.rss, JSON.stringify({ before, after })).toBeLessThan(40 * MiB);
    expect(after.listeners).toBe(before.listeners);
    // Idle connections to the model come and go, each with a timer.
    expect(after.files - before.files).toBeLessThan(5);
    expect(after.timers - before.timers).toBeLessThan(5);
    expect((await rig.pi.stop()).stderr).toBe("");
  },
);
