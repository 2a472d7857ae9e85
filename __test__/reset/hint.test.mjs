// The stuck hint, in a live session.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";
import {
  breakWith,
  CHECK,
  occurrences,
  resetBy,
  resetCall,
  scenarioWithCheck,
  times,
  typeError,
} from "./helpers.mjs";

const DONE = { text: "done" };
const STUCK = [breakWith(typeError("port")), ...times(5, CHECK)];
const hints = (pi) => pi.notices().filter((notice) => notice.includes("/reset-context"));

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test("five equal failures give one hint, which steers nothing; in the child one is enough, after a resume too", async () => {
    const script = [...STUCK, DONE, resetCall(), CHECK, DONE, ...times(4, CHECK), DONE];
    const { rpc, model, sandbox } = await scenarioWithCheck({ version, script });
    let pi = await rpc();
    await pi.prompt("go");
    expect(hints(pi)).toEqual([
      expect.stringContaining(`The same failure in 3 turns: "${typeError("port")}"`),
    ]);
    expect(model.requests).toHaveLength(7);
    expect(sandbox.sessions()).toHaveLength(1);

    await pi.prompt((await resetBy(pi, "start over")).editor);
    const isBack = expect.stringMatching(/^The failure from before the reset is back.*TS2304/);
    expect(hints(pi).slice(1)).toEqual([isBack]);
    await pi.stop();

    pi = await rpc(["-c"]);
    await pi.prompt("again");
    expect(hints(pi)).toEqual([isBack]);
    expect(JSON.stringify(model.requests)).not.toMatch(/\/reset-|same failure|is back/);
  });

  test("an edit-and-build cycle, changing errors and a call repeated on request give none; a loop gives one", async () => {
    const errors = [
      typeError("port"),
      "src/config.ts(9,5): error TS2322: Type 'string' is not assignable to type 'number'.",
      "src/main.ts(1,8): error TS2307: Cannot find module './config'.",
      "src/main.ts(4,2): error TS1005: ';' expected.",
    ];
    const passing = ["a", "b", "c", "d"].flatMap((content) => [
      call("write", { path: "a.js", content }),
      CHECK,
    ]);
    const read = call("read", { path: "a.js" });
    const script = [
      ...[...errors, "ok"].flatMap((text) => [breakWith(text), CHECK]),
      ...passing,
      DONE,
      ...times(3, CHECK, DONE),
      ...times(5, read),
    ];
    const { rpc } = await scenarioWithCheck({ version, script });
    const pi = await rpc();
    for (const message of ["go", "test it", "again", "once more"]) await pi.prompt(message);
    expect(hints(pi)).toEqual([]);
    await pi.prompt("read it");
    expect(hints(pi)).toEqual([
      expect.stringContaining('The same calls gave the same results 3 times: "read a.js"'),
    ]);
  });

  test("nothing listens for a turn's end before a reset, since Pi rebuilds the context for each listener", async () => {
    const { rpc, sandbox } = await scenarioWithCheck({
      version,
      script: [...STUCK, DONE, resetCall()],
    });
    const watched = sandbox.write(
      "../watched.ts",
      `import { appendFileSync } from "node:fs";
      import debrief from ${JSON.stringify(join(PACKAGE, "index.ts"))};
      export default (pi) => debrief({ ...pi, on: (name, f) => (appendFileSync("events", name + " "), pi.on(name, f)) });`,
    );
    const events = () => readFileSync(join(sandbox.cwd, "events"), "utf8");
    const pi = await rpc([], { extensions: [watched] });
    await pi.prompt("go");
    expect(hints(pi)).toHaveLength(1);
    expect(events()).not.toContain("turn_end");
    await resetBy(pi, "start over");
    expect(events()).toContain("turn_end");
  });

  test("without a UI the hint goes to stderr, unless --reset-no-hints is given", async () => {
    const { print, json, model } = await scenarioWithCheck({
      version,
      script: times(3, ...STUCK, DONE),
    });
    for (const run of [print, json]) {
      const { code, stdout, stderr } = await run(["go"]);
      expect([
        code,
        occurrences(stderr, "/reset-context"),
        occurrences(stdout, "/reset-context"),
      ]).toEqual([0, 1, 0]);
    }
    expect(await print(["go", "--reset-no-hints"])).toMatchObject({ stdout: "done\n", stderr: "" });
    expect(model.requests).toHaveLength(21);
  });
});
