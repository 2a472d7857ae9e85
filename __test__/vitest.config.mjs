// Run with `vitest run --config __test__/vitest.config.mjs`.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("..", import.meta.url)),
    include: ["__test__/**/*.test.mjs"],
    // Most tests start Pi, some several times. They wait on events, so these limits only end a
    // hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
