// The demo drives Pi with the tests' harness. That has no types, so harness.d.mts describes what is
// used of it.

export { OTHER_AGENTS, TROUBLED, written } from "../../__test__/agents/stories.mjs";
export { isSummaryRequest, startMockModel } from "../../__test__/support/mock-model.mjs";
export { PI_VERSIONS, startPi } from "../../__test__/support/pi.mjs";
export { createSandbox } from "../../__test__/support/sandbox.mjs";
