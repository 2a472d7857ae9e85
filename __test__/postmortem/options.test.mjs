// The postmortem's flags and settings in real Pi, and the budgets that they and the model's window
// set.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { textOf } from "../support/mock-model.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { FAILURE, ownPi, sharedPi } from "./rig.mjs";

/**
 * The estimator bytes/2, written out again so that the budget is not checked by the code that keeps
 * it.
 */
const tokensOf = (text) => Math.ceil(Buffer.byteLength(text) / 2);
const HALF_BYTES = { "postmortem-token-estimator": "bytes/2" };
const FAMILY = "👩‍👩‍👧‍👦";

/**
 * What the last review was given for its turn only: all between the last assistant message and the
 * prompt.
 */
function addedText(rig) {
  const { messages } = rig.requests("review").at(-1).body;
  const added = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1, -1);
  return added.map(textOf).join("");
}

function expectWholeGraphemes(text) {
  expect(text).toContain(FAMILY);
  expect(text.replaceAll(FAMILY, "")).not.toMatch(/\u200d|\ufffd|👩|👧|👦/u);
}

describe.each(PI_VERSIONS)("options in Pi %s", (version) => {
  test("every flag takes effect, and wins over its setting", async () => {
    const debrief = {
      "postmortem-checkpoint-max-tokens": 111,
      "postmortem-checkpoint-model": "mock/m1",
    };
    const { start } = await ownPi({ version, settings: { debrief } });
    const rig = await start([
      "--postmortem-checkpoint-timeout-ms=90000",
      "--postmortem-checkpoint-max-tokens=2000",
      "--postmortem-checkpoint-max-input-tokens=9000",
      "--postmortem-final-checkpoint-max-input-tokens=7000",
      "--postmortem-checkpoint-model=mock/m2",
      "--postmortem-token-estimator=bytes/2",
      "--postmortem-no-evidence",
    ]);
    await rig.fail();
    expect(await rig.compact()).toMatchObject({
      model: { id: "m2" },
      input: {
        timeout_ms: 90_000,
        max_output_tokens: 2000,
        token_limit: 9000,
        estimator: "utf8-bytes/2",
      },
    });
    expect(rig.requests("checkpoint")[0].body).toMatchObject({
      model: "m2",
      max_completion_tokens: 2000,
    });
    expect(rig.notices()).toEqual([]);

    expect((await rig.review()).checkpoint_input_budget).toMatchObject({
      token_limit: 7000,
      estimator: "utf8-bytes/2",
    });
    expect(rig.requests("review")[0].body.model).toBe("m1");
    expect(rig.requests("review")[0].text).not.toContain(FAILURE);
  });

  test("a mistyped or misplaced setting gives one warning that names it", async () => {
    const debrief = { resetMaxAuto: 1, "reset-no-hnts": true, colour: 1, "debrief-guard": false };
    const { start } = await ownPi({ version, settings: { debrief, "reset-no-hints": true } });
    const { pi } = await start([]);
    await pi.send("new_session");
    expect(pi.notices()).toEqual([
      expect.stringMatching(/"resetMaxAuto" .* Did you mean "reset-max-auto"\?/),
      expect.stringMatching(/"reset-no-hnts" .* Did you mean "reset-no-hints"\?/),
      expect.stringMatching(/"colour" .* `pi --help` lists the names/),
      expect.stringMatching(/"reset-no-hints" .* Move it into the "debrief" object/),
    ]);
  });

  test("each invalid flag gives one warning, at the start, and its default", async () => {
    const invalid = {
      "postmortem-checkpoint-timeout-ms": "soon",
      "postmortem-checkpoint-max-tokens": "32769",
      "postmortem-checkpoint-max-input-tokens": "0",
      "postmortem-final-checkpoint-max-input-tokens": "1.5",
      "postmortem-checkpoint-model": "m2",
      "postmortem-token-estimator": "words",
    };
    const { start } = await ownPi({ version });
    const flags = Object.entries(invalid).map(([name, value]) => `--${name}=${value}`);
    const rig = await start([...flags, "--postmortem-no-checkpoints"]);
    const warnings = rig.pi.notices();
    expect(warnings.map((text) => /postmortem-[a-z-]+/.exec(text)[0]).toSorted()).toEqual(
      Object.keys(invalid).sort(),
    );

    await rig.pi.send("new_session");
    await rig.fail();
    expect(await rig.compact()).toMatchObject({
      error_code: "CHECKPOINT_DISABLED",
      model: { id: "m1" },
    });
    expect(rig.pi.notices()).toEqual(warnings);
    const budget = { token_limit: 32_000, estimator: "byte-class" };
    expect((await rig.review()).checkpoint_input_budget).toMatchObject(budget);
  });

  describe("with a window of 16,000 tokens", () => {
    const begin = sharedPi(version, { model: { contextWindow: 16_000, maxTokens: 4000 } });
    const compaction = { enabled: false, keepRecentTokens: 1 };

    test("an unknown checkpoint model or an invalid setting gives one warning, and the default", async () => {
      const debrief = {
        "postmortem-checkpoint-model": "mock/m9",
        "postmortem-checkpoint-timeout-ms": [1],
      };
      const rig = await begin({ compaction, debrief });
      for (let round = 0; round < 2; round++) {
        await rig.fail();
        const expected = {
          reflection_status: "completed",
          model: { id: "m1" },
          input: { timeout_ms: 180_000 },
        };
        expect(await rig.compact()).toMatchObject(expected);
      }
      expect(rig.notices()).toEqual([
        expect.stringContaining("timeout-ms"),
        expect.stringContaining("mock/m9"),
      ]);
    });

    test("a checkpoint of Chinese text and emoji uses the window and stays within it", async () => {
      const rig = await begin({ compaction, debrief: HALF_BYTES });
      for (let turn = 0; turn < 4; turn++) {
        rig.reply("agent", { text: `第${turn}次：${`灯泡坏了${FAMILY}`.repeat(300)}` });
        await rig.pi.prompt(`请修理第${turn}座灯塔。${FAMILY.repeat(400)}`);
      }
      const { input } = await rig.compact();
      const [{ system, last }] = rig.requests("checkpoint");

      const limit = 16_000 - 4000 - 2048;
      expect(input).toMatchObject({
        token_limit: limit,
        max_output_tokens: 4000,
        truncated: true,
        fits_budget: true,
      });
      expect(tokensOf(system + last)).toBeLessThanOrEqual(input.estimated_tokens);
      expect(input.estimated_tokens).toBeLessThanOrEqual(limit);
      expect(tokensOf(system + last)).toBeGreaterThan(limit * 0.8);
      for (let turn = 0; turn < 4; turn++) expect(last).toContain(`请修理第${turn}座灯塔`);
      expectWholeGraphemes(last);
    });

    test("long checkpoints share what the window leaves as excerpts, and their files stay whole", async () => {
      const rig = await begin({ compaction, debrief: HALF_BYTES });
      const checkpoints = [];
      for (let round = 0; round < 3; round++) {
        await rig.pi.prompt("请继续。");
        rig.reply("checkpoint", {
          text: `开头${round}${`反思${FAMILY}`.repeat(1000)}结尾${round}`,
        });
        checkpoints.push(await rig.compact());
      }
      const files = () => checkpoints.map((record) => readFileSync(rig.pathOf(record), "utf8"));
      const saved = files();
      const record = await rig.review();

      const ids = checkpoints.map(({ checkpoint_id }) => checkpoint_id);
      expect(record).toMatchObject({ checkpoint_ids: ids, truncated_checkpoint_ids: ids });
      expect(record.checkpoint_input_budget.token_limit).toBeLessThan(16_000 - 4000 - 2048);
      expect(tokensOf(addedText(rig))).toBeLessThanOrEqual(
        record.checkpoint_input_budget.token_limit,
      );
      expect(addedText(rig)).toMatch(/开头0.*结尾0.*开头1.*结尾1.*开头2.*结尾2/s);
      expectWholeGraphemes(addedText(rig));
      expect(files()).toEqual(saved);
    });

    test("a review with no room left names the checkpoints that it leaves out", async () => {
      const rig = await begin({ compaction });
      await rig.fail();
      const { checkpoint_id } = await rig.compact();
      rig.reply("agent", { text: "Done.", usage: { input: 11_000 } });
      await rig.pi.prompt("Go on.");
      const expected = {
        status: "completed",
        checkpoint_ids: [],
        budget_omitted_checkpoint_ids: [checkpoint_id],
      };
      expect(await rig.review()).toMatchObject(expected);
      expect(addedText(rig)).not.toContain("Reflection on");
      expect(rig.notices().at(-1)).toMatch(/checkpoint/i);
    });
  });
});
