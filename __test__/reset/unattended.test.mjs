// The reset in print and json modes, where nobody can press Enter.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { scenario } from "../support/scenario.mjs";
import { batch, OPENING, occurrences, resetCall, toolResults, withExtension } from "./helpers.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** A model that resets until it is refused. */
const alwaysResets = (request, index) =>
  request.last.includes("No reset was made")
    ? { text: "gave up" }
    : resetCall({ handoff: `HANDOFF-${index}` });

describe.each(PI_VERSIONS)("Pi %s", (version) => {
  test("in print mode the child goes on with the user's whole requests, and its answer is the output", async () => {
    const task = `Fix\tthe  解析器.\n\n${"Keep the API. ".repeat(500)}Done.`;
    const crowded = batch(
      call("write", { path: "side.txt", content: "x" }),
      call("no_such_tool"),
      resetCall(),
    );
    const script = [{ text: "OLD-THEORY" }, crowded, { text: "the child's answer" }];
    const { print, model, sandbox } = await scenario({
      version,
      script,
      model: { input: ["text", "image"] },
    });
    sandbox.write("shot.png", Buffer.from(PIXEL, "base64"));
    const { code, stdout, stderr } = await print(["@shot.png", task, "Second request"]);

    expect({ code, stdout }).toEqual({ code: 0, stdout: "the child's answer\n" });
    expect(stderr).toContain("Context reset");
    expect(model.requests).toHaveLength(3);
    const { last, text, body } = model.requests[2];
    expect(last.startsWith(OPENING)).toBe(true);
    expect(last).toContain(`${task}\n---\nSecond request\n</user-requests-`);
    expect(last).toMatch(/<\/user-requests-.*<untrusted-notes-.*in the parser/s);
    expect(body.messages.at(-1).content.map((part) => part.type)).toEqual(["text", "image_url"]);
    expect(text).not.toMatch(/OLD-|Context reset/);
    expect(existsSync(join(sandbox.cwd, "side.txt"))).toBe(false);
  });

  test("in json mode a chain stops at three resets, handoffs do not pile up, and stdout stays JSON", async () => {
    const { json, model, sandbox } = await scenario({ version, script: alwaysResets });
    const { code, events, stderr } = await json(["--reset-max-auto", "many", "THE-TASK"]);

    expect(code).toBe(0);
    expect(
      occurrences(stderr, 'reset-max-auto must be a whole number, 0 or more, not "many"'),
    ).toBe(1);
    expect(events.findLast((event) => event.type === "message_end").message.content[0].text).toBe(
      "gave up",
    );
    expect(sandbox.sessions()).toHaveLength(4);
    expect(model.requests[3].last.match(/THE-TASK|HANDOFF-\d|fresh start/g)).toEqual([
      "fresh start",
      "THE-TASK",
      "HANDOFF-2",
    ]);
    expect(toolResults(sandbox.sessions()[3])).toMatchObject([
      { isError: true, text: expect.stringContaining("(3)") },
    ]);
  });

  test("the cap can be a setting, and a flag of 0 wins: the child is made and stderr says how to resume", async () => {
    const settings = { debrief: { "reset-max-auto": 1 } };
    const { print, rpc, model, sandbox } = await scenario({
      version,
      script: alwaysResets,
      settings,
    });
    expect((await print(["--no-session", "THE-TASK"])).stdout).toBe("gave up\n");
    expect(model.requests).toHaveLength(3);
    expect(sandbox.sessions()).toEqual([]);

    const { code, stdout, stderr } = await print(["--reset-max-auto", "0", "THE-TASK"]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
    expect(model.requests).toHaveLength(4);
    const [, file] = /nothing was sent\. Resume with: pi --session "?([^"\n]+)/.exec(stderr);
    expect(file).toBe(sandbox.sessions()[1].file);
    const pi = await rpc(["--session", file]);
    expect(pi.ui("set_editor_text")[0].text).toMatch(/THE-TASK.*HANDOFF-3/s);
  });

  test.each(["print", "json"])(
    "in %s mode each command gives a visible result and calls no model",
    async (mode) => {
      const { model, sandbox, [mode]: run } = await scenario({ version });
      const reset = await run(["THE-TASK", "/reset-context stuck"]);
      expect(reset).toMatchObject({
        code: 0,
        stderr: expect.stringContaining("Resume with: pi --session"),
      });
      expect(sandbox.sessions()).toHaveLength(2);

      const undo = await run(["-c", "/reset-undo", "/reset-undo"]);
      expect(undo.stderr).toMatch(/Back in the session before the reset.*Cannot undo/s);
      expect(undo.code).toBe(1);
      expect(model.requests).toHaveLength(1);
    },
  );

  test("the child that goes on has the model and thinking level that the parent was switched to", async () => {
    const { print, model, sandbox } = await scenario({ version, script: [resetCall()] });
    const choose = `pi.registerCommand("choose", { handler: async (_args, ctx) => {
      await pi.setModel(ctx.modelRegistry.find("mock", "m2"));
      pi.setThinkingLevel("high");
    } });`;
    await print(["/choose", "go"], withExtension(sandbox, choose));
    expect(model.requests[1].last).toContain(OPENING);
    expect(model.requests[1].body).toMatchObject({ model: "m2", reasoning_effort: "high" });
  });

  test("a cancelled switch exits with 1 and prints the handoff", async () => {
    const { print, sandbox } = await scenario({ version, script: [resetCall()] });
    const cancel = withExtension(
      sandbox,
      `pi.on("session_before_switch", () => ({ cancel: true }));`,
    );
    expect(await print(["go"], cancel)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cancelled.*in the parser/s),
    });
  });
});
