// The reset in Pi's terminal UI, under tmux.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { call, gate } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario, tuiTest } from "../support/scenario.mjs";
import {
  batch,
  breakWith,
  CHECK,
  OPENING,
  occurrences,
  projectWithCheck,
  resetCall,
  times,
  typeError,
  withExtension,
} from "./helpers.mjs";

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  tuiTest(
    "the hint, then a crowded reset that keeps queued and half-typed text, with a card at both widths",
    async () => {
      const reply = gate();
      const handoff = "The tests pass.\x1b[2J Next: src/parser.js";
      const crowded = batch(
        call("write", { path: "side.txt", content: "x" }),
        call("no_such_tool"),
        resetCall({ handoff }),
      );
      const script = [
        breakWith(typeError("port")),
        ...times(3, CHECK),
        reply.hold(crowded),
        { text: "CHILD-ANSWER" },
      ];
      const { tui: start, model, sandbox } = await scenario({ version, script });
      projectWithCheck(sandbox);
      const tui = await start([], { rows: 90 });
      tui.submit("OLD-TASK");
      await tui.waitFor("The same failure in 3 turns");
      await model.waitForRequest(() => model.requests.length === 5);
      tui.submit("/reset-context");
      await tui.waitFor("Cannot reset: the agent is busy");
      tui.submit("STEERED");
      await tui.waitFor("Steering: STEERED");
      tui.type("FOLLOWED");
      tui.press("M-Enter");
      await tui.waitFor("Follow-up: FOLLOWED");
      tui.type("HALF-TYPED");
      await tui.waitFor("HALF-TYPED");
      reply.open();

      const screen = await tui.waitFor(/Context reset.*Not sent yet.*fresh start.*HALF-TYPED/s);
      expect(screen).toContain(" Handoff     The tests pass. Next: src/parser.js\n");
      expect(screen).toContain(" Last check  FAILED: npm test\n             src/config.ts(3,1)");
      expect(screen.match(/.*OLD-TASK/g)).toEqual([
        " Request     OLD-TASK",
        "~/project • After a reset: OLD-TASK",
      ]);
      expect(model.requests).toHaveLength(5);
      expect(existsSync(join(sandbox.cwd, "side.txt"))).toBe(false);
      tui.resize(40);
      await tui.waitFor(
        " Last check\n   FAILED: npm test\n   src/config.ts(3,1): error TS2304:\n   Cannot find name 'port'.",
      );

      tui.press("Enter");
      expect(await tui.waitFor("CHILD-ANSWER")).not.toContain("Not sent yet");
      const { last, text } = model.requests[5];
      expect(last.startsWith(OPENING)).toBe(true);
      expect(last.match(/STEERED|FOLLOWED|HALF-TYPED/g)).toEqual([
        "STEERED",
        "FOLLOWED",
        "HALF-TYPED",
      ]);
      expect(text).not.toMatch(/OLD-|Last check|\/reset-/);
      expect(sandbox.sessions()).toHaveLength(2);
    },
  );

  tuiTest("--keep-requests completes; the child survives a quit; the undo goes back", async () => {
    const {
      tui: start,
      model,
      sandbox,
    } = await scenario({ version, script: [{ text: "OLD-THEORY" }] });
    let tui = await start(["--model", "mock/m2", "--thinking", "high"]);
    tui.submit("THE-TASK");
    await tui.waitFor(/^(?!.*Working).*OLD-THEORY/s);
    tui.type("/reset-context --k");
    await tui.waitFor("Bring your own messages along");
    tui.press("Tab");
    await tui.waitFor("/reset-context --keep-requests");
    tui.submit("going in circles");
    const child = /Reason +going in circles.*fresh start.*THE-TASK.*m2 • high/s;
    await tui.waitFor(child);
    await tui.quit();

    tui = await start(["-c"]);
    const screen = await tui.waitFor(child);
    expect([occurrences(screen, OPENING), occurrences(screen, "Context reset")]).toEqual([1, 1]);

    tui.press("C-c");
    tui.submit("/reset-undo");
    expect(await tui.waitFor("Back in the session before the reset")).toContain("OLD-THEORY");
    expect(tui.screen()).not.toMatch(/Not sent yet|fresh start/);
    expect(model.requests).toHaveLength(1);
    expect(sandbox.sessions()).toHaveLength(2);
  });

  tuiTest("a cancelled switch shows the handoff and gives the typed text back", async () => {
    const reply = gate();
    const {
      tui: start,
      model,
      sandbox,
    } = await scenario({ version, script: [reply.hold(resetCall())] });
    const tui = await start(
      [],
      withExtension(sandbox, `pi.on("session_before_switch", () => ({ cancel: true }));`),
    );
    tui.submit("OLD-TASK");
    await model.waitForRequest(() => true);
    tui.type("HALF-TYPED");
    await tui.waitFor("HALF-TYPED");
    reply.open();
    await tui.waitFor(
      /was cancelled by another.*The handoff was: The bug is in the parser.*HALF-TYPED/s,
    );
    tui.press("Enter");
    expect((await model.waitForRequest(({ last }) => last === "HALF-TYPED")).text).toContain(
      "OLD-TASK",
    );
  });
});
