// `/debrief verify` and `--debrief-verify`, in real Pi.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario, tuiTest } from "../support/scenario.mjs";
import { NODE } from "./projects.mjs";
import { ages, CODE, isAlive, project } from "./rig.mjs";

const cart = (code) => NODE.files({ ...CODE, ...code }, [])["cart.js"];
const write = (code) => call("write", { path: "cart.js", content: cart(code) });
const DONE = { text: "Done." };

async function agent(script, version) {
  const started = await scenario({ script, version });
  const machine = project(undefined, started.sandbox);
  const outcome = async () => JSON.parse((await machine.run(["analyze", "--json"])).stdout).outcome;
  return { ...started, machine, outcome };
}

describe.for(PI_VERSIONS)("Pi %s", (version) => {
  test("an agent that breaks a test is sent back, mends it, and ends verified", async () => {
    const script = [write({ total: 3, fee: 1 }), DONE, write({ fee: 1 }), DONE];
    const { machine, model, print, outcome } = await agent(script, version);
    await machine.verify(["--yes"]);
    const { code, stderr } = await print(["Add a fee", "--debrief-verify"]);
    expect([code, model.requests.length]).toEqual([0, 4]);
    expect(model.requests[2].last).toMatch(/New failures: "sums"\nOutput: ".*3 == 2/);
    expect(stderr).toMatch(/Outcome: failing.*Outcome: passing/s);
    expect(await outcome()).toMatchObject({ status: "passing", verified: true });
  });
});

test("an agent is sent back three times at most, and once if it gives up", async () => {
  let givesUp = false;
  const script = (request, index) => {
    const isSentBack = request.last.includes("New failures");
    const works = request.last.startsWith("Add") || (isSentBack && !givesUp);
    return works ? write({ total: 10 + index }) : DONE;
  };
  const { machine, model, rpc } = await agent(script);
  await machine.verify(["--yes"]);
  const sentBack = () => model.requests.filter((it) => it.last.includes("New failures")).length;
  const pi = await rpc(["--debrief-verify"]);
  await pi.prompt("Add a fee");
  expect(sentBack()).toBe(3);
  givesUp = true;
  await pi.prompt("Add a rebate");
  expect([sentBack(), pi.errors()]).toEqual([4, []]);
});

test("nothing runs until the user agrees, and then /debrief shows the result", async () => {
  const { rpc, model } = await agent([write({ fee: 1 }), DONE]);
  let confirmed = false;
  const pi = await rpc(["--debrief-verify"], { onDialog: () => ({ confirmed }) });
  await pi.prompt("Add a fee");
  await pi.waitForNotice(/--debrief-verify ran no check.*npm test/s);
  await pi.command("/debrief verify");
  expect(pi.ui("confirm")[0].message).toBe("  npm test\n    runs: node --test");
  expect(pi.notices().at(-1)).toBe("Nothing was run.");

  confirmed = true;
  await pi.command("/debrief verify");
  await pi.command("/debrief verify --prove");
  expect(pi.notices().at(-1)).toMatch(/Outcome: passing.*npm test: 2 passed.*No test was added/s);
  await pi.command("/debrief");
  expect(pi.notices().at(-1)).toContain("Outcome: passing, verified");
  await pi.command("/debrief verify --porve");
  expect(pi.notices().at(-1)).toMatch(/^Usage: \/debrief verify/);
  expect([pi.ui("confirm").length, model.requests.length]).toEqual([2, 2]);
});

test("the old code is the first snapshot, with what the user had not committed", async () => {
  const shell = call("bash", { command: "sed -i.bak 's/=> 2/=> 3/' cart.js && rm cart.js.bak" });
  const { machine, print } = await agent([shell, DONE]);
  const failing = 'import { test } from "node:test";\ntest("own", () => { throw 1; });\n';
  machine.change({ "cart.js": cart({ tax: 6 }), "own.test.js": failing });
  await print(["Change the total"]);
  const result = await machine.verify(["--yes"]);
  expect(result.before).toBe("the task's first snapshot");
  expect(ages(result)).toEqual({ sums: false, taxes: true, own: true });
});

test("the verdict says when the files are no longer those that the agent checked", async () => {
  const script = [write({ fee: 1 }), call("bash", { command: "npm test" }), DONE];
  const { machine, print, outcome } = await agent(script);
  await print(["Add a fee"]);
  expect((await outcome()).summary).not.toContain("since the last check");
  machine.change({ "cart.js": cart({ total: 3 }), "new.js": "" });
  expect((await outcome()).summary).toContain("and 1 more have changed since the last check");
});

tuiTest(
  "the terminal shows what is running, Esc ends it, and no check can read the keys",
  async () => {
    const { machine, tui: start } = await agent([]);
    machine.change({ "slow.sh": "echo $$ > ../id; exec sleep 600", "ask.sh": "read a < /dev/tty" });
    const tui = await start();
    await tui.submit('/debrief verify --check "sh slow.sh"');
    await tui.waitFor("Running sh slow.sh… (Esc to stop)");
    const file = join(machine.root, "id");
    await expect.poll(() => existsSync(file) && readFileSync(file, "utf8")).toMatch(/\d/);
    await tui.press("Escape");
    await tui.waitFor("The checks were stopped.");
    expect(isAlive(readFileSync(file, "utf8").trim())).toBe(false);
    await tui.submit('/debrief verify --check "sh ask.sh"');
    await tui.waitFor("sh ask.sh: waited for input");
  },
);
