// Reading a session's page, on a laptop and on a phone.
import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { shell } from "../cli/shell.mjs";
import { createSandbox } from "../support/sandbox.mjs";
import { expectAt, LAPTOP, overflowOf, PHONE, save, testInChromium, visit } from "./open.mjs";
import {
  CHINESE,
  FAILURES,
  KOREAN,
  LONG_COMMAND,
  LONG_PATH,
  quietStory,
  story,
  twiceSkipped,
} from "./story.mjs";

const sandbox = createSandbox({});
afterAll(sandbox.remove);

/** Each page is made once, by the first test that wants it. */
const made = new Map();
async function pageOf(tell) {
  if (!made.has(tell)) {
    const machine = shell(sandbox);
    const [header, ...entries] = tell();
    const session = machine.keep([{ ...header, id: tell.name }, ...entries]);
    made.set(tell, {
      session,
      file: await save(machine, ["analyze", session], `${tell.name}.html`),
    });
  }
  return made.get(tell);
}

const filter = (page, name) => page.locator(`#filter label:has([value=${name}])`).click();
const chosenFilter = (page) => page.locator("#filter :checked").getAttribute("value");
const shownRows = (page) => page.locator(".row:visible");
const rowWith = (page, text) => page.locator(".row", { hasText: text }).first();
const topOf = (locator) => locator.evaluate((it) => Math.round(it.getBoundingClientRect().top));

/** Whether all of the element is in the window, and none of its text is clipped. */
const isWhollyInView = (locator) =>
  locator.evaluate((element) => {
    const { left, top, right, bottom, height } = element.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const isInside = left >= 0 && top >= 0 && right <= clientWidth && bottom <= clientHeight;
    return height > 0 && isInside && element.scrollWidth <= element.clientWidth;
  });

/** From 0 for black to 255 for white. */
const brightness = (page, property) =>
  page.evaluate((property) => {
    const [red, green, blue] = getComputedStyle(document.body)[property].match(/\d+/g).map(Number);
    return (red + green + blue) / 3;
  }, property);

/** The element's text, split where the browser starts a new line. */
const linesOf = (locator) =>
  locator.evaluate(({ firstChild: text }) => {
    const lines = new Map();
    const range = document.createRange();
    for (let at = 0; at < text.length; at++) {
      range.setStart(text, at);
      range.setEnd(text, at + 1);
      const line = text.data[at] === " " ? [...lines.keys()].at(-1) : range.getClientRects()[0].top;
      lines.set(line, (lines.get(line) ?? "") + text.data[at]);
    }
    return [...lines.values()];
  });

describe.each([
  ["a laptop", LAPTOP],
  ["a phone", PHONE],
])("on %s", (_, screen) => {
  async function read(tell = story, options = {}, hash = "") {
    const { file, session } = await pageOf(tell);
    return { ...(await visit(file, { ...screen, ...options }, hash)), session };
  }

  test("the outcome, the top three findings and the changed files come first", async () => {
    const { page, seen } = await read();
    expect(await page.locator("#outcome b").textContent()).toBe("failing");
    const top = page.locator("#findings > .group");
    const kinds = await top.evaluateAll((groups) => groups.map(({ id }) => id));
    expect(kinds.sort()).toEqual(["bypassed-check", "contradicted-claim", "weakened-test"]);
    const [outcome, changes] = [page.locator("#outcome"), page.locator("#changes")];
    // A phone's first screen holds less, and has a link to the files instead.
    const first =
      screen === PHONE
        ? [outcome, page.locator(".tally [href='#changes']"), top.nth(0)]
        : [outcome, top.nth(0), top.nth(1), top.nth(2), changes];
    for (const part of first) expect(await isWhollyInView(part), `${part}`).toBe(true);
    for (const later of [".figures", "#timeline", "#transcript"])
      expect(await topOf(page.locator(later))).toBeGreaterThan(await topOf(changes));
    expect(await overflowOf(page)).toBe(0);
    expect(seen).toEqual([]);
  });

  test("a changed file has its whole name and leads to its diff, and only applied edits count", async () => {
    const { page } = await read();
    const files = page.locator("#changes .claim");
    expect((await files.allInnerTexts()).sort()).toEqual([
      "NOTES.md",
      "config.ts",
      LONG_PATH,
      "total.test.ts",
    ]);
    const link = files.filter({ hasText: LONG_PATH });
    await link.scrollIntoViewIfNeeded();
    expect(await isWhollyInView(link)).toBe(true);

    await link.click();
    await expectAt(page, (await link.getAttribute("href")).slice(1));
    const row = shownRows(page);
    expect(await row.count()).toBe(1);
    expect(await isWhollyInView(row.locator(".line > span").first())).toBe(true);
    expect(await page.locator("#only").innerText()).toContain("round-the-total.ts");
    expect(await row.locator(".diff > :is(span, del, ins)").allInnerTexts()).toEqual([
      "  function total(lines) {\n    const sum = add(lines);",
      "-   return floor(sum);",
      "+   return round(sum);",
      "  }",
    ]);
    expect(await row.locator("mark").allInnerTexts()).toEqual(["floor", "round"]);

    await page.getByRole("button", { name: "Show all edits" }).click();
    expect(await page.locator(".diff:visible").count()).toBe(4);
    expect(await page.locator("#filter label:has(:checked)").innerText()).toBe("Edits 4");
    expect(await page.locator(".figures").innerText()).toContain("4 edits");
    expect(await page.locator("#transcript").innerText()).not.toMatch(/failed\.ts|aborted\.ts/);

    await files.filter({ hasText: "config.ts" }).click();
    expect(await row.innerText()).toMatch(/sed -i.*does not say which lines changed/s);
  });

  test("a link shows its entry, whatever the filter hid, each time that it is followed", async () => {
    const { page } = await read();
    const link = page.locator("#weakened-test .claim");
    const id = (await link.getAttribute("href")).slice(1);
    for (const name of ["failures", "conversation"]) {
      // A key ends the few frames in which the page holds a linked entry in view.
      await page.keyboard.press("Shift");
      await link.scrollIntoViewIfNeeded();
      await filter(page, name);
      expect(await page.locator(`#${id}`).isVisible()).toBe(false);
      await link.click();
      await expectAt(page, id);
      expect(await page.locator(`#${id} ins`).last().innerText()).toContain("it.skip");
    }
    await expectAt((await read(story, {}, `#${id}`)).page, id);
  });

  test("a linked entry shows with its neighbours, and stays in view under any filter", async () => {
    const { page } = await read();
    await filter(page, "failures");
    const link = page.locator("#bypassed-check .ref").last();
    const id = (await link.getAttribute("href")).slice(1);
    await link.click();
    await expectAt(page, id);
    const row = page.locator(`#${id}`);
    expect(await row.getAttribute("class")).toContain("failure");
    for (const text of ["sed -i s/2/3/", "--no-verify"])
      expect(await isWhollyInView(rowWith(page, text)), text).toBe(true);
    for (const name of ["failures", "all", "conversation", "edits", "all"]) {
      await filter(page, name);
      await expect.poll(() => isWhollyInView(row.locator("summary")), name).toBe(true);
    }
  });

  test("Back gives the focus back to the link that was followed", async () => {
    const { page } = await read();
    const link = page.locator("#weakened-test .claim");
    await link.press("Enter");
    await expectAt(page, (await link.getAttribute("href")).slice(1));
    await page.goBack();
    await expect.poll(() => link.evaluate((it) => it === document.activeElement)).toBe(true);
    expect(await link.getAttribute("tabindex")).toBe(null);
  });

  test("an address that names no entry says so, until another is followed", async () => {
    const { page } = await read(story, {}, "#e-nowhere");
    const notice = page.getByRole("alert");
    expect(await notice.innerText()).toContain("no entry #e-nowhere");
    expect(await isWhollyInView(notice)).toBe(true);
    await page.locator("#weakened-test .claim").click();
    expect(await notice.count()).toBe(0);
  });

  test("top findings of one kind share a heading, and advice shows code as code", async () => {
    const { page } = await read(twiceSkipped);
    const headings = await page.locator("#findings > .group h3").allInnerTexts();
    expect(await page.locator("#weakened-test li").count()).toBe(2);
    expect(headings).toEqual([...new Set(headings)]);
    expect(await page.locator(".advice code").count()).toBeGreaterThan(0);
    expect((await page.locator(".advice").allTextContents()).join()).not.toContain("`");
  });

  test("the Failures filter has one row for each failure, and a sentence when there are none", async () => {
    const { page } = await read();
    await filter(page, "failures");
    expect(await shownRows(page).count()).toBe(FAILURES);
    expect(await page.locator(".row.failure:visible").count()).toBe(FAILURES);
    expect(await page.locator("#filter label:has(:checked)").innerText()).toContain(FAILURES);

    const { page: quiet } = await read(quietStory);
    for (const [name, sentence] of [
      ["failures", "No tool call failed in this session."],
      ["edits", "No edit was applied in this session."],
    ]) {
      await filter(quiet, name);
      expect(await shownRows(quiet).count()).toBe(0);
      expect(await isWhollyInView(quiet.getByText(sentence))).toBe(true);
    }
  });

  test("Back, Forward and a reload keep the place, the open folds, the filter and the theme", async () => {
    const { page } = await read(story, { colorScheme: "light" });
    await page.locator("#theme").click();
    await filter(page, "failures");
    const row = rowWith(page, "rate9");
    await row.locator("summary").click();
    const top = await topOf(row);
    async function expectKept() {
      await expect.poll(() => chosenFilter(page)).toBe("failures");
      await expect.poll(async () => Math.abs((await topOf(row)) - top)).toBeLessThanOrEqual(1);
      expect(await shownRows(page).count()).toBe(FAILURES);
      expect(await row.locator("details").getAttribute("open")).toBe("");
      expect(await brightness(page, "backgroundColor")).toBeLessThan(50);
    }
    await page.reload();
    await expectKept();

    // The link is out of view, and a real click would first scroll away from the place.
    const link = page.locator("#weakened-test .claim");
    const id = (await link.getAttribute("href")).slice(1);
    await link.dispatchEvent("click");
    await expectAt(page, id);
    await page.evaluate(() => history.back());
    await expectKept();
    await page.evaluate(() => history.forward());
    await expectAt(page, id);
    // Now the place is deep in the whole transcript, most of which a reload does not lay out.
    await page.reload();
    await expectAt(page, id);
    expect(await chosenFilter(page)).toBe("all");
  });

  test("a cut command opens, and a cut output says which line of the session has all of it", async () => {
    const { page, session } = await read();
    const command = rowWith(page, "scripts/report.mjs");
    expect(await command.locator("summary").textContent()).not.toContain("--last-flag");
    await command.locator("summary").click();
    expect(await command.locator(".call").innerText()).toBe(LONG_COMMAND);

    const output = rowWith(page, "cat build.log");
    await output.locator("summary").click();
    expect(await output.innerText()).toMatch(/FIRST.*characters left out.*LAST/s);
    const [, line] = /line (\d+) of story\.jsonl/.exec(await output.locator(".origin").innerText());
    const entry = JSON.parse(readFileSync(session, "utf8").split("\n")[line - 1]);
    expect(entry.message.content[0].text).toContain("a line of the log\n".repeat(3000));

    const deadEnds = await page.locator(".line > span:first-child").evaluateAll((headings) =>
      headings
        .filter((it) => it.textContent.endsWith("…") || it.scrollWidth > it.clientWidth)
        .filter((it) => !it.closest("summary"))
        .map((it) => it.textContent),
    );
    expect(deadEnds).toEqual([]);
  });

  test("the list of crowded marks stays in view, wherever its lane is in the window", async () => {
    const { page } = await read();
    const mark = page.locator(".lane.failure rect").nth(8);
    const { height } = screen.viewport;
    for (const top of [height - 30, height / 2, 70]) {
      await page.evaluate((distance) => scrollBy(0, distance), (await topOf(mark)) - top);
      const { x, y } = await mark.boundingBox();
      await page.mouse.click(x + 2, y + 5);
      const list = page.locator("#crowd");
      expect(await list.locator("a").count()).toBeGreaterThan(1);
      expect(await isWhollyInView(list), `with the lane at ${top}`).toBe(true);
      const bar = await page.locator(".bar").boundingBox();
      expect(await topOf(list)).toBeGreaterThanOrEqual(bar.height);
      await page.keyboard.press("Escape");
      expect(await list.isVisible()).toBe(false);
    }
  });

  test("a reply's Markdown is rendered, and its HTML, images and scripts stay text", async () => {
    const { page, seen } = await read(story, { bypassCSP: true });
    const reply = rowWith(page, "What I found");
    await reply.scrollIntoViewIfNeeded();
    const texts = (selector) => reply.locator(`.reply ${selector}`).allInnerTexts();
    // Its sheet is laid out a frame after it comes into view.
    await expect.poll(() => texts("h4")).toEqual(["What I found"]);
    expect(await texts("strong")).toEqual(["rounded twice"]);
    expect(await texts("ol li")).toEqual(["once for each line", "once for the sum"]);
    expect(await texts("td")).toEqual(["0.005", "0.01"]);
    expect(await texts("a")).toEqual(["the standard"]);
    const text = await reply.innerText();
    expect(text).not.toMatch(/\*\*|##|```/);
    for (const kept of ["<script>alert(3)</script>", '<img src="x.png"', "[image: a chart]"])
      expect(text).toContain(kept);
    expect([await page.locator("img, body script").count(), seen]).toEqual([0, []]);
  });

  testInChromium(
    "print is light, whether the system or the reader chose the dark theme",
    async () => {
      for (const colorScheme of ["dark", "light"]) {
        const { page } = await read(quietStory, { colorScheme });
        if (colorScheme === "light") await page.locator("#theme").click();
        expect(await brightness(page, "backgroundColor")).toBeLessThan(50);
        await page.emulateMedia({ media: "print" });
        expect(await brightness(page, "backgroundColor")).toBe(255);
        expect(await brightness(page, "color")).toBeLessThan(50);
      }
    },
  );

  test("a line ends only between Korean words, and Chinese still fills its lines", async () => {
    const { page } = await read();
    const said = (text) => rowWith(page, text.slice(0, 8)).locator(".said");
    await said(KOREAN).scrollIntoViewIfNeeded();
    const lines = await linesOf(said(KOREAN));
    expect(lines.length).toBeGreaterThan(2);
    expect(lines.flatMap((line) => line.trim().split(" "))).toEqual(KOREAN.trim().split(" "));
    expect((await linesOf(said(CHINESE))).length).toBeGreaterThan(1);
  });
});
