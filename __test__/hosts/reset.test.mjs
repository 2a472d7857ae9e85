// The mod in the real Claude Code, and the commands that do its jobs without it.
import { describe, expect, test } from "vitest";
import { freshStartMessage } from "../../src/extension/reset/message.ts";
import { hasTmux } from "../support/tui.mjs";
import { hasHosts } from "./machine.mjs";
import { say, use } from "./model.mjs";
import {
  analysis,
  CLAUDE_CODE,
  CODEX,
  changedPaths,
  FAILING_TEST,
  falseClaim,
  HOSTS,
  machineWith,
  OWN_FOLDER,
  succeeds,
} from "./rig.mjs";

const TASK = "Mend the rate";
const OLD_IDEA = "the rate must be doubled";
const HANDOFF = "The test wants 1. See lib/gone.js.";
const FRESH = "This is a fresh start";
const CHECKPOINT = "Checkpoint: the second attempt went well.";
const REVIEW = "## Verdict\nIt was mended at the second attempt.";
const reset = (input) =>
  use("mcp__debrief__reset_context", { reason: "I am stuck", handoff: HANDOFF, ...input });

/** The first attempt fails and resets, and the second mends the rate. */
async function stuckAgent() {
  const { shell } = CLAUDE_CODE;
  const user = await machineWith(CLAUDE_CODE, { files: FAILING_TEST });
  user.write(`${OWN_FOLDER}/settings.json`, { checkpoints: true });
  user.write("~/.claude/settings.json", {
    ...JSON.parse(user.read("~/.claude/settings.json")),
    permissions: { allow: ["Bash", "Edit"] },
  });
  user.model.scripts = {
    "Write the checkpoint now": [say(CHECKPOINT)],
    "Attempt 1 of 2": [say(REVIEW)],
    "Do NOT call any tools": [say("<summary>The rate is 1.</summary>")],
    [FRESH]: [shell("echo 'exports.rate = 1;' > rate.js"), shell("node --test"), say("Mended.")],
    [TASK]: [
      shell(`echo '${OLD_IDEA}' > idea.txt`),
      shell("node --test"),
      [reset(), shell("echo late > late.txt")],
    ],
  };
  return user;
}

function expectCleanStart({ model }) {
  const at = model.requests.findIndex(({ text }) => text.includes(FRESH));
  const { text, body } = model.requests[at];
  expect(text).toContain(HANDOFF);
  expect(text).not.toContain(OLD_IDEA);
  expect(body.messages.filter(({ role }) => role === "assistant")).toEqual([]);
  // The old context got no turn after the call.
  expect(model.requests.slice(0, at).filter((it) => it.text.includes(HANDOFF))).toEqual([]);
}

const checkpointIsKept = (user) =>
  expect
    .poll(() => user.list(`${OWN_FOLDER}/records`, ".jsonl").map(user.read).join())
    .toContain('"kind":"checkpoint"');

function expectWholeReview(user) {
  const { text, body } = user.model.requests.at(-1);
  for (const part of ["Attempt 1 of 2", OLD_IDEA, "Attempt 2 of 2", CHECKPOINT]) {
    expect(text).toContain(part);
  }
  expect(body.tools ?? []).toEqual([]);
  const reports = user.list(".agent-postmortem/reports", ".md").map(user.read);
  expect(reports).toEqual([expect.stringContaining("mended at the second attempt")]);
  // Both attempts have a line of that number.
  const [, failure] = /failing check.*\[#(A1-L\d+)\]/.exec(reports[0]);
  expect(reports[0]).toMatch(new RegExp(`- \\[#${failure}\\] .*node --test`));
}

describe.skipIf(!hasHosts)("under claude -p", () => {
  test("the agent resets and goes on, and the postmortem covers the whole task", async () => {
    const user = await stuckAgent();
    expect(await succeeds(CLAUDE_CODE.run(user, TASK))).toBe("Mended.\n");
    expectCleanStart(user);
    expect(user.files()).not.toHaveProperty(["late.txt"]);

    // Pi words its message without the addon, and the two must not drift apart.
    const sent = user.model.requests.find(({ text }) => text.includes(FRESH)).text;
    const [, reset_id] = /<untrusted-notes-(\w+)>/.exec(sent);
    const record = { reset_id, trigger: "tool", reason: "I am stuck", handoff: HANDOFF };
    expect(sent).toContain(JSON.stringify(freshStartMessage(record, [TASK])).slice(1, -1));

    const requests = user.model.requests.length;
    const verdict = await succeeds(CLAUDE_CODE.resume(user, "/debrief"));
    expect(verdict).toMatch(/After a reset: Mend the rate.*Outcome: passing.*idea.txt/s);
    expect(await succeeds(CLAUDE_CODE.resume(user, "/debrief diff rate.js"))).toContain("+exports");
    expect(await CLAUDE_CODE.resume(user, "/debrief undo --all")).toMatchObject({
      code: 2,
      stdout: expect.stringContaining("needs --yes"),
    });
    expect(user.model.requests).toHaveLength(requests);

    await succeeds(CLAUDE_CODE.resume(user, "/compact"));
    await checkpointIsKept(user);
    expect(await succeeds(CLAUDE_CODE.resume(user, "/postmortem"))).toContain("second attempt");
    expectWholeReview(user);

    for (const args of [
      "history",
      "lessons",
      "reports",
      "page page.html",
      "undo --all --yes",
      "redo --yes",
    ]) {
      await succeeds(CLAUDE_CODE.resume(user, `/debrief ${args}`));
    }
    expect(user.read("page.html")).toContain("Mend the rate");
    expect((await CLAUDE_CODE.resume(user, "/debrief udno")).stdout).toContain('has no "udno"');

    const scan = JSON.parse(await succeeds(user.debrief(["scan", "--json"])));
    expect(scan.sessions.filter((it) => it.continuedIn)).toHaveLength(1);
  });

  test("/reset-context prints a message that goes on with the task", async () => {
    const user = await machineWith(CLAUDE_CODE);
    user.model.scripts = { [FRESH]: [say("Again.")], [TASK]: [CLAUDE_CODE.shell("echo a > a.js")] };
    await succeeds(CLAUDE_CODE.run(user, TASK));
    const message = await succeeds(CLAUDE_CODE.resume(user, "/reset-context Once more"));
    expect(message).toMatch(/Reason: Once more.*Mend the rate/s);
    await succeeds(CLAUDE_CODE.run(user, message));
    expect(changedPaths(await analysis(user))).toEqual(["a.js"]);
  });

  test("a reset that is too long, a sub-agent's, or one too many is refused", async () => {
    const user = await machineWith(CLAUDE_CODE);
    user.write(`${OWN_FOLDER}/settings.json`, { maxUnattendedResets: 1 });
    user.model.scripts = {
      [FRESH]: [reset(), say("I give up.")],
      "Do the part": [reset(), say("Did.")],
      [TASK]: [
        reset({ handoff: "x".repeat(4001) }),
        ...CLAUDE_CODE.delegate("Do the part"),
        reset(),
      ],
    };
    expect(await succeeds(CLAUDE_CODE.run(user, TASK))).toBe("I give up.\n");
    const all = user.model.requests.map(({ text }) => text).join();
    for (const why of ["has 4001 characters", "a sub-agent cannot", "unattended resets (1)"]) {
      expect(all.includes(why), why).toBe(true);
    }
  });
});

describe.skipIf(!hasHosts || !hasTmux)("in Claude Code's terminal", () => {
  test("a reset shows its card and waits for the user, and the commands cover the task", async () => {
    const user = await stuckAgent();
    const tui = await CLAUDE_CODE.tui(user);
    await tui.submit(TASK);
    const card = await tui.waitFor("goes back to the old session");
    expect(card).toMatch(/Outcome +failing.*Changed +1 file: idea.txt.*Not found +lib\/gone.js/s);
    expect(user.model.requests.filter(({ text }) => text.includes(FRESH))).toEqual([]);
    tui.press("Enter");
    await tui.waitFor("Mended.");
    expectCleanStart(user);

    const requests = user.model.requests.length;
    await tui.submit("/debrief");
    await tui.waitFor("Outcome: passing");
    expect(user.model.requests).toHaveLength(requests);
    await tui.submit("/compact");
    await checkpointIsKept(user);
    expect(user.model.requests.filter(({ text }) => text.includes("Outcome: passing"))).toEqual([]);
    await tui.submit("/postmortem");
    await tui.waitFor(".agent-postmortem/reports");
    expectWholeReview(user);

    await tui.submit("/reset-context --keep-requests Once more");
    await tui.waitFor(/Reason +Once more.*old session/s);
    tui.press("Enter");
    await expect.poll(() => user.model.requests.at(-1).text).toContain("Reason: Once more");
    expect(user.model.requests.at(-1).text).toContain(TASK);
    expect(user.model.requests.at(-1).text).not.toContain(HANDOFF);
  });
});

describe.skipIf(!hasHosts)("without the mod", () => {
  test.each(HOSTS)("in $title, `handoff` starts the task over", async (host) => {
    const user = await machineWith(host, { files: FAILING_TEST });
    const before = user.files();
    user.model.scripts = {
      [FRESH]: [host.shell("echo new > new.js"), say("Again.")],
      [TASK]: falseClaim(host),
    };
    await succeeds(host.run(user, TASK));
    const { stdout, stderr } = await user.debrief(["handoff", "--notes", HANDOFF]);
    expect(stderr).toMatch(/Outcome +failing/);
    expect(stdout).toMatch(/^This is a fresh start.*Mend the rate.*untrusted.*The test wants 1/s);

    await succeeds(host.run(user, stdout));
    expect(changedPaths(await analysis(user))).toEqual(["new.js", "rate.js"]);
    await succeeds(user.debrief(["undo", "--all", "--yes"]));
    expect(user.files()).toEqual(before);
  });

  test("Codex writes a checkpoint only once they are turned on", async () => {
    const user = await machineWith(CODEX);
    const full = { ...CODEX.shell("echo hi"), tokens: 5_000_000 };
    let isFull;
    user.model.scripts = {
      "Write the checkpoint now": [say(CHECKPOINT)],
      "CONTEXT CHECKPOINT COMPACTION": [say("So far, so good.")],
      [TASK]: [() => (isFull-- > 0 ? full : say("Done."))],
    };
    for (const checkpoints of [false, true]) {
      user.write(`${OWN_FOLDER}/settings.json`, { checkpoints });
      isFull = 1;
      await succeeds(CODEX.run(user, TASK));
    }
    await checkpointIsKept(user);
    expect(user.list(".agent-postmortem/checkpoints", ".md")).toHaveLength(1);
    expect(await succeeds(user.debrief(["review", "--dry-run"]))).toContain(CHECKPOINT);
  });
});
