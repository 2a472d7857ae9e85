// Our commands and the picker, in the real terminal UI.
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

  tuiTest("the picker lets the user untick a file and tick an unsure one", async () => {
    const {
      tui: start,
      files,
      read,
    } = await gitScenario({
      version,
      files: "echo a > a.js; echo 'echo built > out.txt' > build.sh",
      script: [bash("echo x > a.js; echo x > b.js"), bash("sh build.sh"), { text: "ALL-DONE" }],
    });
    const tui = await start();
    tui.submit("Go.");
    await tui.waitFor("ALL-DONE");
    // Typed, so that the menu of completions opens. One Enter has to do.
    tui.type("/debrief un");
    await tui.waitFor("Take out what the agent changed");
    tui.type("do");
    await expect.poll(tui.screen).not.toContain("Take out what the agent changed");
    tui.press("Enter");
    const opened = await tui.waitFor("Take the agent's changes out of 2 files?");
    expect(opened).toMatch(/→ \[x] a.js .*\[x] b.js .*tick them:.*\[ ] out.txt .*`sh build.sh`/s);
    tui.press("Space");
    await tui.waitFor("out of 1 file?");
    tui.press("Down", "Down", "Space");
    await tui.waitFor("→ [x] out.txt");
    tui.press("Enter");
    const after = await tui.waitFor(/Told to the agent.*"b.js", "out.txt"/s);
    expect(after).not.toContain("debrief-reverted");
    expect([Object.keys(files()), read("a.js")]).toEqual([["a.js", "build.sh"], "x\n"]);
  });

  tuiTest(
    "the picker shows each of 300 files on a small screen, and Esc changes nothing",
    async () => {
      const { tui: start, files } = await gitScenario({
        version,
        files: `mkdir old; for n in $(seq 100 299); do echo $n > old/$n.js; done
        echo 'for n in $(seq 300 399); do echo $n > $n.txt; done' > build.sh`,
        script: [bash("rm -r old"), bash("sh build.sh"), { text: "ALL-DONE" }],
      });
      const before = files();
      const tui = await start([], { rows: 24 });
      tui.submit("Go.");
      await tui.waitFor("ALL-DONE");
      const attempt = files();
      tui.submit("/debrief undo");
      let screen = await tui.waitFor(/out of 200 files\?.*line 1 of 301.*then 100 left/s);
      const seen = new Set();
      for (let line = 1; ; ) {
        for (const [name] of screen.matchAll(/\d{3}\.(js|txt)/g)) seen.add(name);
        if (line === 301) break;
        tui.press("Right");
        screen = await tui.waitFor(new RegExp(`line (?!${line} )\\d+ of`));
        line = Number(/line (\d+) of/.exec(screen)[1]);
      }
      expect(seen.size).toBe(300);
      tui.press("Escape");
      await tui.waitFor("No file was changed.");
      expect(files()).toEqual(attempt);

      tui.submit("/debrief undo");
      await tui.waitFor("line 1 of 301");
      tui.press(...Array(30).fill("Right"), "a");
      await tui.waitFor("out of 300 files?");
      tui.press("Enter");
      await expect.poll(() => Object.keys(files()).length).toBe(Object.keys(before).length);
      await tui.waitFor("Put back 300 files");
      expect(files()).toEqual(before);
    },
  );
});
