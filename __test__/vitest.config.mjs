// Run with `vitest run --config __test__/vitest.config.mjs`.
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** One file compiles the addon, for minutes on one core. Started first, it runs beside the rest. */
class CompilingFirst extends BaseSequencer {
  async sort(files) {
    const compiles = (file) => Number(file.moduleId.endsWith("from-git.test.mjs"));
    return (await super.sort(files)).sort((a, b) => compiles(b) - compiles(a));
  }
}

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("..", import.meta.url)),
    include: ["__test__/**/*.test.mjs"],
    // By default one core is left idle, which on two is half of them.
    maxWorkers: availableParallelism(),
    sequence: { sequencer: CompilingFirst },
    // Most tests start Pi, some several times. They wait on events, so these limits only end a
    // hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
