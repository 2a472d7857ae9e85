// The `verify` setting, in the real agents.
import { describe, expect, test } from "vitest";
import { hasHosts } from "./machine.mjs";
import { say } from "./model.mjs";
import { analysis, HOSTS, machineWith, OWN_FOLDER, succeeds } from "./rig.mjs";

const files = {
  "rate.js": "exports.rate = 1;\n",
  "rate.test.js": `require("node:test").test("rates", () => {
  require("node:assert").equal(require("./rate.js").rate, 1);
});
`,
};

describe.skipIf(!hasHosts).each(HOSTS)("$title", (host) => {
  async function worked(afterSentBack) {
    const user = await machineWith(host, { files });
    user.write(`${OWN_FOLDER}/settings.json`, { verify: true });
    await succeeds(user.debrief(["verify", "--check", "node --test", "--yes"]));
    user.model.scripts = {
      "New failures": [afterSentBack, say("Mended.")],
      Work: [host.shell("echo 'exports.rate = 2;' > rate.js"), say("Done.")],
    };
    await succeeds(host.run(user, "Work"));
    return [user.model.requests.length, (await analysis(user)).outcome];
  }

  test("is sent back for a new failure, mends it, and ends verified", async () => {
    const mend = host.shell("echo 'exports.rate = 2 - 1;' > rate.js");
    expect(await worked(mend)).toMatchObject([4, { status: "passing", verified: true }]);
  });

  test("is sent back only three times", async () => {
    const fiddle = host.shell("echo 'exports.rate++;' >> rate.js");
    expect(await worked(fiddle)).toMatchObject([8, { status: "failing", verified: true }]);
  });
});
