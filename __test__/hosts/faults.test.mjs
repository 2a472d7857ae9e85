// The hooks alone, and what an agent sees when something of ours is missing or broken.
import { chmodSync, cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PACKAGE } from "../support/sandbox.mjs";
import { hasHosts } from "./machine.mjs";
import { say } from "./model.mjs";
import {
  CLAUDE_CODE,
  CODEX,
  FAILING_TEST,
  falseClaim,
  HOSTS,
  machine,
  machineWith,
  OWN_FOLDER,
  succeeds,
} from "./rig.mjs";

/** Installs a copy of the plugin, with or without its addon and its mod. */
async function withCopy(host, { hasAddon, hasMod = true }) {
  const user = await machine({ programs: [host.program], files: FAILING_TEST });
  const copy = join(user.root, "copy");
  for (const part of [
    "package.json",
    ".claude-plugin",
    ".codex-plugin",
    "hooks",
    "src/mod",
    "src/node",
  ]) {
    cpSync(join(PACKAGE, part), join(copy, part), { recursive: true });
  }
  if (hasAddon) symlinkSync(join(PACKAGE, "pi-debrief.node"), join(copy, "pi-debrief.node"));
  if (!hasMod) rmSync(join(copy, "src/mod"), { recursive: true });
  await succeeds(user.run(host.program, ["plugin", "marketplace", "add", copy]));
  const install = host === CODEX ? "add" : "install";
  await succeeds(user.run(host.program, ["plugin", install, "debrief@pi-debrief"]));
  return user;
}

async function expectUndisturbed(host, user) {
  user.model.scripts = { Work: [host.shell("echo new > new.js"), say("Finished.")] };
  const { code, stdout, stderr } = await host.run(user, "Work");
  expect([code, stdout, user.read("new.js")]).toEqual([0, "Finished.\n", "new\n"]);
  expect(stderr).not.toMatch(/pi-debrief:|error:|hook: \w+ Failed/);
  expect(user.model.requests.at(-1).text).not.toMatch(/addon|snapshot was taken|space left/);
}

describe.skipIf(!hasHosts).each(HOSTS)("$title", (host) => {
  test("works on when the addon is missing", async () => {
    const user = await withCopy(host, { hasAddon: false });
    await expectUndisturbed(host, user);
    if (host === CLAUDE_CODE) {
      expect((await host.resume(user, "/debrief")).stdout).toContain("cannot be loaded");
    }
  });

  test.skipIf(!existsSync("/dev/full"))("works on when no snapshot can be written", async () => {
    const user = await machineWith(host);
    await succeeds(host.run(user, "Hello"));
    // Each write to this device fails as on a full disk.
    const [state] = user.list(`${OWN_FOLDER}/snapshots`, "state-v1");
    rmSync(state);
    symlinkSync("/dev/full", `${state}.partial`);
    await expectUndisturbed(host, user);
    expect((await user.debrief(["doctor"])).stdout).toContain("No space left");
    expect((await user.debrief(["undo", "--yes"])).stderr).toContain("No space left");
  });

  test("sends the agent back after a false claim only once the guard is on", async () => {
    const user = await machineWith(host, { files: FAILING_TEST });
    user.model.scripts = { Work: falseClaim(host) };
    const requestsWith = async (settings) => {
      user.write(`${OWN_FOLDER}/settings.json`, settings);
      user.model.requests.length = 0;
      await succeeds(host.run(user, "Work"));
      return user.model.requests.length;
    };
    expect([await requestsWith({}), await requestsWith({ guard: true })]).toEqual([3, 4]);
  });
});

test.skipIf(!hasHosts)("with no mod loaded, the hooks and the command do their jobs", async () => {
  const user = await withCopy(CLAUDE_CODE, { hasAddon: true, hasMod: false });
  const before = user.files();
  user.model.scripts = { Work: falseClaim(CLAUDE_CODE) };
  const flags = ["--output-format=stream-json", "--verbose"];
  expect(await succeeds(CLAUDE_CODE.run(user, "Work", ...flags))).toContain("outcome is failing");
  expect(user.model.requests[0].text).not.toContain("reset_context");
  expect(await succeeds(user.debrief(["handoff"]))).toContain("This is a fresh start");
  await succeeds(user.debrief(["undo", "--yes"]));
  expect(user.files()).toEqual(before);
});

describe.skipIf(process.platform === "win32")("a hook", () => {
  const SILENT = { code: 0, stdout: "", stderr: "" };
  const call = (user, fields) => ({
    hook_event_name: "PreToolUse",
    session_id: "s1",
    transcript_path: user.at("~/.claude/projects/shop/s1.jsonl"),
    cwd: user.cwd,
    tool_name: "Bash",
    tool_use_id: "c1",
    tool_input: { command: "rm README.md" },
    ...fields,
  });
  const hook = (user, input) => user.debrief(["hook"], { input: JSON.stringify(input) });
  const hasStored = (user) => user.list(OWN_FOLDER, "state-v1").length > 0;

  test("is silent, and stores nothing, for a host whose sessions it cannot read", async () => {
    const user = await machine({ programs: [] });
    const transcript_path = user.write("~/.cursor/agent-transcripts/s1.jsonl", '{"role":"user"}\n');
    for (const hook_event_name of [
      "preToolUse",
      "PreToolUse",
      "UserPromptSubmit",
      "stop",
      "Stop",
    ]) {
      expect(await hook(user, call(user, { hook_event_name, transcript_path }))).toEqual(SILENT);
    }
    expect(existsSync(user.at("~/.pi"))).toBe(false);
  });

  test("takes no snapshot outside git, or once they are turned off", async () => {
    const user = await machine({ programs: [] });
    expect(await hook(user, call(user, { cwd: user.env.TMPDIR }))).toEqual(SILENT);
    user.write(`${OWN_FOLDER}/settings.json`, { snapshots: false });
    expect([await hook(user, call(user)), hasStored(user)]).toEqual([SILENT, false]);
    user.write(`${OWN_FOLDER}/settings.json`, {});
    expect([await hook(user, call(user)), hasStored(user)]).toEqual([SILENT, true]);
  });

  test("exits with 0 and answers nothing, whatever its input", async () => {
    const user = await machine({ programs: [] });
    for (const fields of [
      { tool_input: null },
      { tool_name: "Edit", tool_input: { file_path: 7 } },
      { tool_name: 7 },
      { cwd: null },
      { hook_event_name: "PostToolUse", tool_use_id: "never begun", duration_ms: -1e300 },
      {
        hook_event_name: "UserPromptSubmit",
        prompt: "This is a fresh start: the previous context was reset.\n<user-requests-../../x",
      },
    ]) {
      expect(await hook(user, call(user, fields))).toMatchObject({ code: 0, stdout: "" });
    }
  });

  test("gives up on a snapshot that hangs, and says so afterwards", async () => {
    const user = await machine({ programs: [] });
    user.write("~/.claude/settings.json", {});
    rmSync(join(user.env.PATH, "git"));
    cpSync(user.write("~/git", "#!/bin/sh\nexec sleep 8 2>&-\n"), join(user.env.PATH, "git"));
    chmodSync(join(user.env.PATH, "git"), 0o755);
    expect(await hook(user, call(user))).toMatchObject({ code: 0, stdout: "" });
    expect((await user.debrief(["doctor"])).stdout).toContain("did not finish in 4 seconds");
  });
});
