// Git repositories that hold a copy of this package. Free of vitest.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join, relative } from "node:path";
import { PACKAGE } from "../support/sandbox.mjs";

export function git(cwd, ...args) {
  const config = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
  return execFileSync("git", [...config.flatMap((line) => ["-c", line]), ...args], {
    cwd,
    encoding: "utf8",
  }).trim();
}

/** Commits a copy of the working tree, as it is now, to main of a new repository under `host`. */
export function hostedRepository(host) {
  const repository = join(host, "owner", "pi-debrief");
  const isIgnored = (path) =>
    /^(\.git|(.*[/\\])?node_modules|target|dist|[^/\\]*\.node)$/.test(relative(PACKAGE, path));
  cpSync(PACKAGE, repository, { recursive: true, filter: (path) => !isIgnored(path) });
  git(repository, "init", "--quiet", "--initial-branch=main");
  commitAll(repository);
  return repository;
}

export function commitAll(repository) {
  git(repository, "add", "--all");
  git(repository, "commit", "--quiet", "--message=Change");
}
