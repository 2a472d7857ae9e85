// Run with `npm run release-check`.
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.mjs";

export default defineConfig({
  test: {
    ...base.test,
    include: ["__test__/install/release/*.check.mjs"],
    globalSetup: "__test__/install/release/setup.mjs",
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 600_000,
  },
});
