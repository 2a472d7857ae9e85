// Report files for tests that are not about making them, and the command that lists their lessons.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { PACKAGE } from "../support/sandbox.mjs";

export const HEADING = "## Lessons from postmortems";
export const BUILD = "Run `npm run build` before the tests.";

export const review = (...lessons) =>
  `## Outcome\n\nFailed.\n\n## Reusable Lessons\n\n${lessons.map((text) => `- ${text}\n`).join("")}\n## Visibility Limits\n\nNone.\n`;

let minutes = 0;

/**
 * Each is newer than the last, and of a task of its own unless `fields` say otherwise. Returns its
 * path.
 */
export function writeReport(sandbox, lessons, fields = {}) {
  const time = new Date(Date.UTC(2026, 0, 1, 0, minutes++)).toISOString();
  const all = {
    schema_version: "agent-postmortem-v1",
    session_id: randomUUID(),
    completed_at: time,
    status: "completed",
    ...fields,
  };
  const head = Object.entries(all).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  const name = `${time.replace(/[:.]/g, "-")}_${randomUUID()}.md`;
  return sandbox.write(
    `.agent-postmortem/reports/${name}`,
    `---\n${head.join("")}---\n\n${review(...lessons)}`,
  );
}

export const cli = ({ cwd, env }, ...args) =>
  spawnSync(process.execPath, [join(PACKAGE, "src/node/bin.cjs"), "lessons", ...args], {
    cwd,
    env,
    encoding: "utf8",
  });
