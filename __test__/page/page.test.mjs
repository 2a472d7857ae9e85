// The pages that the command saves, in a browser: links, keys, and text that must stay text.
import { expect, test } from "vitest";
import { startEndpoint } from "../cli/endpoint.mjs";
import { CAUSE, failingBuild, failingSession, moved, shell } from "../cli/shell.mjs";
import { entriesOf, toolUse, user } from "../library/session-files.mjs";
import { call } from "../support/mock-model.mjs";
import { scenario } from "../support/scenario.mjs";
import { isFirefox } from "./browser.mjs";
import { expectAt, open, overflowOf, PHONE, tap, testInChromium } from "./open.mjs";

async function reviewed(entries, text, options, model = "m1") {
  const [machine, { baseUrl }] = [shell(), await startEndpoint("openai", [{ text }])];
  return open(
    machine,
    ["review", machine.keep(entries), "--model", model, "--base-url", baseUrl],
    options,
  );
}

/**
 * Long enough to be laid out in sheets. Its failures are e304 and e907, and its user messages e2
 * and e605.
 */
function longTask() {
  const reads = () =>
    Array.from({ length: 150 }, (_, n) => toolUse("read", { path: `f${n}` }, `Text of f${n}`));
  const hidden = toolUse("bash", { command: "npm run build | tail" }, CAUSE);
  const rest = [
    ...reads(),
    user("Go on"),
    ...reads(),
    failingBuild("error: the second cause"),
    ...reads(),
  ];
  return entriesOf(user("Make the build pass"), ...reads(), hidden, ...rest);
}
const CITING = "## Outcome\n\nIt failed [#e907].";

test("a click on a mark, a finding and a citation reaches its entry, and the page asks for nothing", async () => {
  const { page, seen } = await reviewed(longTask(), CITING);
  await page.locator(".lane.user rect").last().click();
  await expectAt(page, "e-e605");
  await page.locator("#hidden-failure .claim").click();
  await expectAt(page, "e-e304");
  expect(await page.locator(":focus").innerText()).toContain(CAUSE);
  // The filter hides the cited entry, and must give way.
  await page.getByText("Conversation", { exact: true }).click();
  expect(await page.locator("#e-e907").isVisible()).toBe(false);
  const citation = page.locator("#report .ref").first();
  await citation.evaluate((link) =>
    link.addEventListener("click", () => {
      link.dataset.clickedAt = link.getBoundingClientRect().top;
    }),
  );
  await citation.click();
  const y = Number(await citation.getAttribute("data-clicked-at"));
  await expectAt(page, "e-e907");
  await page.goBack();
  await expect.poll(async () => Math.abs((await citation.boundingBox()).y - y)).toBeLessThan(2);
  expect(seen).toEqual([]);
});

test("the keyboard reaches the theme, each mark, a finding, a citation, the filter and an output", async () => {
  const { page } = await reviewed(longTask(), CITING, { colorScheme: "light" });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  async function tabTo(selector) {
    await page.locator(".brand").focus();
    for (
      let stops = 0;
      !(await page.evaluate((it) => document.activeElement.matches(it), selector));
      stops++
    ) {
      expect(stops, `Tab does not reach ${selector}`).toBeLessThan(40);
      await press("Tab");
    }
  }
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await tabTo("#theme");
  await press("Enter");
  expect(await background()).not.toBe(light);

  await tabTo(".lane.failure a");
  await press("ArrowRight");
  expect(await page.locator("#readout").innerText()).toContain("the second cause");
  await press("Enter");
  await expectAt(page, "e-e907");
  await press("Tab", "Enter");
  expect(await page.locator("#e-e907 details").getAttribute("open")).toBe(null);

  for (const [link, id] of Object.entries({
    "#hidden-failure .claim": "e-e304",
    "#report .ref": "e-e907",
  })) {
    await tabTo(link);
    await press("Enter");
    await expectAt(page, id);
  }
  await tabTo("#filter input");
  await press("ArrowRight", "ArrowRight", "ArrowRight");
  expect(await page.locator(".row:visible").count()).toBe(2);
});

test("on a phone nothing is wider than the screen, and a tap on crowded marks offers each", async () => {
  const wide = "w".repeat(400);
  // Marks must be closer to crowd under a mouse, which is all that Firefox gets, than under a finger.
  const builds = Array.from({ length: isFirefox ? 120 : 60 }, (_, n) =>
    failingBuild(`error: ${wide} ${n}`),
  );
  const report = `## Outcome\n\n${wide}\n\n| a | b |\n|---|---|\n| ${wide} | c |\n\n\`\`\`\n${wide}\n\`\`\``;
  const { page } = await reviewed(entriesOf(user(wide), ...builds), report, PHONE);
  await tap(page.locator(".lane.failure rect").nth(30));
  const choices = page.locator("#crowd a");
  expect(await choices.count()).toBeGreaterThan(1);
  const target = await choices.nth(1).getAttribute("href");
  await tap(choices.nth(1));
  await expectAt(page, target.slice(1));
  expect(await overflowOf(page)).toBe(0);
});

testInChromium(
  "without scripts a mark is still a link, and the system chooses the theme",
  async () => {
    const machine = shell();
    const options = { javaScriptEnabled: false, colorScheme: "dark" };
    const { page } = await open(machine, ["analyze", machine.keep(failingSession())], options);
    await page.locator(".lane.failure rect").last().click();
    expect(await page.locator(":target").getAttribute("id")).toBe("e-e8");
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await page.emulateMedia({ colorScheme: "light" });
    expect(await background()).not.toBe(dark);
  },
);

test("a scan's bar and a recurring failure lead to their sessions, on a phone too", async () => {
  const machine = shell();
  for (const day of [1, 2, 9])
    machine.keep(moved(failingSession(), `2026-03-0${day}`, { id: `day-${day}` }));
  const { page, seen } = await open(machine, ["scan"], PHONE);
  await tap(page.locator(".bars.failure rect").nth(1));
  await expectAt(page, "s-1");
  expect(await page.locator(":focus").innerText()).toContain("day-2");
  await tap(page.locator("#recurring .ref"));
  await expectAt(page, "s-2");
  expect([seen, await overflowOf(page)]).toEqual([[], 0]);
});

test("after a reset in real Pi, the review and its page cover both attempts", async () => {
  const reset = call("reset_context", {
    reason: "I went round in circles",
    handoff: "Start from the tests",
  });
  const { sandbox, rpc } = await scenario({ script: [reset, { text: "Done afresh" }] });
  const pi = await rpc();
  await pi.send("prompt", { message: "The first request" });
  await pi.prompt((await pi.waitFor((event) => event.method === "set_editor_text")).text);
  await pi.stop();
  const [{ baseUrl, requests }, child] = [
    await startEndpoint("openai"),
    sandbox.sessions()[1].file,
  ];
  for (const args of [["analyze"], ["review", "--model", "m1", "--base-url", baseUrl]]) {
    const { page } = await open(shell(sandbox), [...args, child]);
    await page.locator(".lane.reset rect").first().click();
    await expect
      .poll(() => page.locator(".row:focus").innerText())
      .toContain("I went round in circles");
    expect(await page.locator("#transcript").innerText()).toMatch(
      /Attempt 1 .*first request.*Attempt 2 .*afresh/s,
    );
  }
  expect(requests[0].message).toMatch(/The first request.*Done afresh/s);
});

const MARKUP = `"' data-planted='</title></pre></svg></script></style>--><img data-planted src=x onerror=alert(1)><script data-planted>alert(2)</script>&lt;`;

/** Every kind of entry, with the markup in each field that is free text. */
function planted() {
  const agent = (fields) => [
    { role: "assistant", model: MARKUP, provider: MARKUP, content: [], ...fields },
  ];
  const [header, ...messages] = entriesOf(
    user(MARKUP),
    agent({
      content: [{ type: "text", text: `${MARKUP}\n\`\`\`${MARKUP}\n${MARKUP}` }],
      stopReason: "stop",
    }),
    agent({ stopReason: "error", errorMessage: MARKUP }),
    toolUse("bash", { command: MARKUP }, `error: ${MARKUP}\n\nCommand exited with code 1`, true),
    toolUse(MARKUP, { [MARKUP]: MARKUP }, MARKUP, true),
    toolUse("edit", { path: MARKUP, edits: [{ oldText: MARKUP, newText: `${MARKUP} ` }] }, MARKUP),
    [{ role: "bashExecution", command: MARKUP, output: MARKUP, exitCode: 1 }],
    agent({
      content: [{ type: "toolCall", id: MARKUP, name: MARKUP, arguments: {} }],
      stopReason: "aborted",
    }),
  );
  const others = [
    { type: "compaction", summary: MARKUP, firstKeptEntryId: MARKUP },
    { type: "branch_summary", summary: MARKUP, fromId: MARKUP },
    { type: "custom_message", customType: MARKUP, content: MARKUP, display: true },
    { type: "custom", customType: "reset-context", data: { reason: MARKUP, handoff: MARKUP } },
    { type: "session_info", name: MARKUP },
    { type: "model_change", provider: MARKUP, modelId: MARKUP },
    { type: MARKUP },
  ];
  const id = (index) => (index < 0 ? null : `${index}"><i data-planted>`);
  const entries = [...messages, ...others].map((entry, index) => ({
    ...entry,
    id: id(index),
    parentId: id(index - 1),
  }));
  return [{ ...header, parentSession: MARKUP }, ...entries];
}

test("markup in every field of a session, a report and a scan stays text, even without the page's policy", async () => {
  const [machine, options] = [shell(), { bypassCSP: true }];
  const name = process.platform === "win32" ? "name" : `"><i data-planted>`;
  for (const day of [1, 2])
    machine.keep(moved(planted(), `2026-03-0${day}`, { id: name + day }), `/${day}${name}`);
  const report = `## Outcome\n\n${MARKUP}\n\n<div data-planted></div>\n\n![a](x.png) [b](javascript:alert(3)) [#${MARKUP}]`;
  const pages = [
    await reviewed(planted(), report, options, MARKUP),
    await open(machine, ["scan", "--all"], options),
  ];
  for (const { page, seen, html } of pages) {
    for (const mark of await page.locator(".lane rect, .bars rect").all())
      await mark.hover({ force: true });
    expect(
      await page.locator("[data-planted], img, body script, a[href]:not([href^='#'])").count(),
    ).toBe(0);
    expect(await page.locator("main").textContent()).toContain(
      "<img data-planted src=x onerror=alert(1)>",
    );
    expect(html).toContain("img data-planted src=x onerror=alert(1)");
    expect(seen).toEqual([]);
  }
  expect(await pages[0].page.locator(".row").count()).toBeGreaterThanOrEqual(12);
});

test("the page's policy stops a script that got in all the same", async () => {
  const machine = shell();
  const { page } = await open(machine, ["analyze", machine.keep(failingSession())]);
  const directive = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (it) =>
          resolve(it.effectiveDirective),
        );
        const script = document.createElement("script");
        script.textContent = "document.title = 'ran'";
        document.head.append(script);
        if (document.title === "ran") resolve("none");
      }),
  );
  expect(directive).toBe("script-src-elem");
  expect(await page.title()).not.toBe("ran");
});
