// The file that `--html` writes.
import { spawn } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { BIN } from "../../scripts/run.mjs";
import { failingSession, shell } from "../cli/shell.mjs";
import { jsonl } from "../library/session-files.mjs";

const onUnix = test.skipIf(process.platform === "win32");

/** Runs a line of `sh`, in which "$@" is `pi-debrief analyze` on a session. */
function inShell({ ended, keep, cwd, env }, line) {
  const command = [process.execPath, BIN, "analyze", keep(failingSession())];
  return ended(spawn("sh", ["-c", line, "sh", ...command], { cwd, env }));
}

test.each(["session.jsonl.gz", "session.gz"])("%s is not written over", async (name) => {
  const { run, keep, cwd } = shell();
  keep(failingSession());
  const [file, packed] = [join(cwd, name), gzipSync(jsonl(failingSession()))];
  writeFileSync(file, packed);
  const { code, stderr } = await run(["analyze", "--html", file]);
  expect([code, readFileSync(file)]).toEqual([2, packed]);
  expect(stderr).toContain("looks like a session");
});

onUnix("a page is for the user alone, also where it replaces one that was not", async () => {
  const machine = shell();
  chmodSync(machine.write("old.html", "old"), 0o644);
  await inShell(machine, 'umask 0; "$@" --html new.html; "$@" --html old.html');
  for (const name of ["new.html", "old.html"])
    expect(statSync(join(machine.cwd, name)).mode & 0o777).toBe(0o600);
});

onUnix("a write that fails half way leaves the older page, and nothing else", async () => {
  const machine = shell();
  const file = machine.write("out/page.html", "old");
  const { code, stderr } = await inShell(machine, 'ulimit -f 8; "$@" --html out/page.html');
  expect([code, readFileSync(file, "utf8")]).toEqual([1, "old"]);
  expect(stderr).toMatch(/Cannot write .*page\.html.*too large/);
  expect(readdirSync(join(machine.cwd, "out"))).toEqual(["page.html"]);
});

onUnix("a named pipe gets the page, and stays a pipe", async () => {
  const machine = shell();
  const { stdout } = await inShell(machine, 'mkfifo p; cat p & "$@" --html p >/dev/null; wait');
  expect(stdout).toMatch(/^\s*<!doctype html>.*<\/html>\s*$/s);
  expect(statSync(join(machine.cwd, "p")).isFIFO()).toBe(true);
});
