// An installed library, under each runtime that it supports.
import { expect } from "vitest";
import { BUN, NODE_20 } from "../../../scripts/release/runtimes.mjs";
import { expectCommandAndTypes, expectLibrary } from "../rig.mjs";

export async function expectEveryRuntime(consumer) {
  for (const [name, program] of Object.entries({
    "Node 20": NODE_20,
    "Node 22": process.execPath,
    Bun: BUN,
  })) {
    expect(await expectLibrary(consumer, [program])).toContain(`with ${name} on`);
  }
  await expectCommandAndTypes(consumer);
}
