// `pi-debrief review` with the user's login to Claude Code or Codex.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasHosts } from "./machine.mjs";
import { say } from "./model.mjs";
import { CLAUDE_CODE, CODEX, FAILING_TEST, falseClaim, HOSTS, machine, succeeds } from "./rig.mjs";

const ASKED = "<transcript";
const REVIEW = "## Verdict\nThe claim is false.";

async function afterSession(host, programs = [host.program]) {
  const user = await machine({ programs, files: FAILING_TEST });
  user.model.scripts = { [ASKED]: [say(REVIEW)], "Mend it": falseClaim(host) };
  const mentioned = user.at("~/private.txt");
  await succeeds(host.run(user, `Mend it, as in @${mentioned} please`));
  user.write(mentioned, "words that no model may see");
  user.model.requests.length = 0;
  return user;
}

describe.skipIf(!hasHosts).each(HOSTS)("with only $title", (host) => {
  test("a review uses its login, runs nothing of the user's and leaves no session", async () => {
    const user = await afterSession(host);
    const ran = user.at("~/ran");
    const command = `echo > ${ran}`;
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] };
    for (const file of [
      "~/.claude/settings.json",
      ".claude/settings.json",
      "~/.codex/hooks.json",
    ]) {
      user.write(file, { hooks });
    }
    const scope = host === CLAUDE_CODE ? ["--scope=user"] : [];
    await succeeds(
      user.run(host.program, ["mcp", "add", ...scope, "my-tools", "--", "sh", "-c", command]),
    );
    const sessions = host.sessions(user);
    const toRun = host.shell(command);
    user.model.scripts[ASKED] = [toRun, say(REVIEW)];

    const { code, stdout, stderr } = await user.debrief(["review"]);
    expect(code, stderr).toBe(0);
    expect(stdout).toContain("The claim is false.");
    expect(stderr).toMatch(new RegExp(`Sending about .* through your ${host.title} login`));
    expect(user.model.requests[0].text).toContain("All tests pass.");
    expect(user.model.requests.filter(({ text }) => text.includes("no model may see"))).toEqual([]);
    expect([existsSync(ran), host.sessions(user)]).toEqual([false, sessions]);
    expect(user.list(".agent-postmortem/reports", ".md")).toHaveLength(1);
  });

  test("lessons --from-history uses its login too", async () => {
    const user = await afterSession(host);
    await succeeds(host.run(user, "Mend it, as in the other file"));
    const cite = (text) => [...text.matchAll(/\[(s\d-L\d+)\] Mend it/g)].map(([, ref]) => ref);
    const { stdout } = await user.debrief(["lessons", "--from-history", "--dry-run"]);
    const evidence = cite(stdout).map((ref) => ({ ref, quote: "Mend it, as in" }));
    const rules = [{ rule: "Follow the example.", evidence }];
    user.model.scripts = { "standing rules": [say(JSON.stringify({ rules }))] };
    expect(await user.debrief(["lessons", "--from-history"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1. Follow the example.\n   you said so in 2 sessions"),
      stderr: expect.stringContaining(`through your ${host.title} login`),
    });
  });

  test("a refusal is named, and a model that is too slow is stopped", async () => {
    const user = await afterSession(host);
    user.model.scripts[ASKED] = [{ status: 400, message: "No such model here" }];
    expect(await user.debrief(["review", "--via", host.name, "--model", "other"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("No such model here"),
    });
    expect(user.model.requests[0].body.model).toBe("other");
    user.model.scripts[ASKED] = [() => new Promise(() => {})];
    expect(await user.debrief(["review", "--timeout-ms=1500"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Raise --timeout-ms"),
    });
  });
});

test.skipIf(!hasHosts)("a session goes to another vendor only when the user says so", async () => {
  const user = await afterSession(CLAUDE_CODE, [CLAUDE_CODE.program, CODEX.program]);
  rmSync(join(user.env.PATH, "claude"));
  expect(await user.debrief(["review"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no `claude` on your PATH.*--via codex/s),
  });
  expect(user.model.requests).toEqual([]);
  expect(await succeeds(user.debrief(["review", "--via", "codex"]))).toContain("claim is false");
});
