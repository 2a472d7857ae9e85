// The reset card: what the abandoned attempt's session records, beside the handoff.
import { describe, expect, test } from "vitest";
import { call } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import {
  breakWith,
  CHECK,
  projectWithCheck,
  resetBy,
  resetCall,
  times,
  typeError,
} from "./helpers.mjs";

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test("a lint that passes does not hide the tests that failed", async () => {
    const lint = call("bash", { command: "node --check ok.js" });
    const script = [breakWith(typeError("port")), CHECK, lint, resetCall()];
    const { rpc, sandbox } = await scenario({ version, script });
    projectWithCheck(sandbox);
    sandbox.write("ok.js", "");
    const { card } = await resetBy(await rpc(), "go");
    expect(card).toContain("Last check: FAILED: npm test");
  });

  test("a handoff that claims success is shown beside the failed run, the edits, the missing path and the cost", async () => {
    const handoff = "All tests pass. See src/result.js and src/parser.js.";
    const script = [
      breakWith(typeError("port")),
      CHECK,
      call("write", { path: "我的 配置.js", content: "x" }),
      call("edit", { path: "never-changed.js", edits: [{ oldText: "a", newText: "b" }] }),
      resetCall({ handoff }),
    ].map((reply) => ({ ...reply, usage: { input: 50_000, output: 1000 } }));
    const { rpc, model, sandbox } = await scenario({ version, script, project: "我的 项目" });
    projectWithCheck(sandbox);
    const pi = await rpc();
    const { card, editor } = await resetBy(pi, "go");

    expect(card.split("\n")).toEqual([
      "Context reset",
      "  Outcome: unchecked",
      `    \`npm test\` failed, and did not pass after the edits that followed: ${typeError("port")}`,
      "",
      "  Request: go",
      "  Reason: Anchored to the cache theory",
      `  Handoff: ${handoff}`,
      "",
      "  Last check: FAILED: npm test",
      `    ${typeError("port")}`,
      "    1 edit since then, not checked",
      "  Changed: 2 files, still on disk: src/result.js, 我的 配置.js",
      "  Not found: src/parser.js (named in the handoff)",
      "  Cost: $0.26",
      "",
      "  There are no snapshots, because this folder is not in a git work tree.",
      "  /reset-undo goes back to the old session.",
    ]);
    const position = (test) => pi.events.findIndex(test);
    expect(position((event) => event.text === editor)).toBeLessThan(
      position((event) => event.message === card),
    );

    script.push(breakWith("ok"), CHECK, resetCall({ handoff: "" }));
    const next = await resetBy(pi, editor);
    expect(model.requests[5].text).not.toMatch(/Last check|TS2304|Not sent yet|配置/);
    expect(next.card).toContain(
      "Last check: Passed: npm test\n  Changed: 2 files, still on disk: src/result.js, 我的 配置.js\n  Cost",
    );
  });

  test("without the addon the reset works, the card says how to mend it, and there is no hint", async () => {
    const script = [breakWith(typeError("port")), ...times(3, CHECK), resetCall()];
    const { rpc, model, sandbox } = await scenario({ version, script });
    projectWithCheck(sandbox);
    const pi = await rpc([], { extensions: [sandbox.packageWithoutAddon()] });
    const { card, editor } = await resetBy(pi, "OLD-TASK");

    expect(card).toMatch(/Handoff: The bug is in the parser\..*Record: Not read\..*native addon/s);
    expect(pi.notices().filter((notice) => !notice.includes("native addon"))).toEqual([]);
    await pi.prompt(editor);
    expect(model.requests.at(-1).text).not.toContain("OLD-");
    await pi.command("/reset-undo");
    expect(pi.notices().at(-1)).toContain("Back in the session");
    expect(pi.errors()).toEqual([]);
  });
});
