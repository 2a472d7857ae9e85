// Our commands, typed in the real terminal UI while the fresh-start message is in the editor.
import { describe, expect } from "vitest";
import { OPENING, occurrences, resetCall } from "../reset/helpers.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { tuiTest } from "../support/scenario.mjs";
import { bash, gitScenario } from "./project.mjs";

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  tuiTest("diff, revert and undo run as commands, send nothing, and keep the message", async () => {
    const script = [bash("seq 101 200 > a.js; echo LAST-FILE > b.js"), resetCall()];
    const { tui: start, model, files } = await gitScenario({ version, script });
    const before = files();
    const tui = await start([], { rows: 60 });
    tui.submit("OLD-TASK");
    await tui.waitFor(/a\.js {2}\+100 -1.*Not sent yet.*fresh start/s);
    const attempt = files();

    tui.type("MY-WORDS");
    tui.press("C-j");
    tui.submit("/debrief diff");
    expect(await tui.waitFor(/The agent changed 2 files.*\+101/s)).not.toContain("LAST-FILE");
    tui.press("n", "n");
    await tui.waitFor("+LAST-FILE");
    tui.press("q");
    await tui.waitFor(/fresh start.*MY-WORDS/s);

    tui.submit("/reset-revert");
    await tui.waitFor("Take the agent's changes out of 2 files?");
    tui.press("Enter");
    const reverted = await tui.waitFor(/Put back 2 files.*taken out of these files.*MY-WORDS/s);
    expect(occurrences(reverted, OPENING)).toBe(1);
    expect(files()).toEqual(before);

    tui.submit("/reset-undo");
    await tui.waitFor("Also bring the reverted changes back, in 2 files?");
    tui.press("Enter");
    const back = await tui.waitFor(/Back in the session before the reset.*MY-WORDS/s);
    expect(back).not.toMatch(/fresh start|untrusted/);
    expect(files()).toEqual(attempt);
    expect(model.requests).toHaveLength(2);
  });
});
