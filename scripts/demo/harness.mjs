// The demo drives Pi with the tests' harness. That has no types, so harness.d.mts describes what is
// used of it.
export { isSummaryRequest, startMockModel } from "../../__test__/support/mock-model.mjs";
export { PI_VERSIONS, startPi } from "../../__test__/support/pi.mjs";
export { createSandbox } from "../../__test__/support/sandbox.mjs";
