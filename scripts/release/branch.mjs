// The git branch that carries the binaries.
import { rmSync } from "node:fs";
import { CAPTURE, run } from "../run.mjs";

export const BRANCH = "release";

/** @param {string[]} args @param {NodeJS.ProcessEnv} [env] */
export const git = (args, env) =>
  run("git", args, { ...CAPTURE, env: { ...process.env, ...env } }).trimEnd();

/**
 * Points the branch at a new commit of `folder`, and leaves the index and the working tree alone.
 * The commit has no parent: Pi clones every branch, and would otherwise download the binaries of
 * every release.
 * @param {string} folder
 * @param {string} version
 */
export function commitBranch(folder, version) {
  const index = { GIT_INDEX_FILE: `${folder}.index` };
  git([`--work-tree=${folder}`, "add", "--all", "--force"], index);
  const tree = git(["write-tree"], index);
  rmSync(index.GIT_INDEX_FILE);

  // With the source commit's name and date, the same input gives the same commit, and CI needs no
  // identity.
  const [source, name, email, date] = git([
    "log",
    "-1",
    "--no-show-signature",
    "--format=%H%n%cn%n%ce%n%cI",
  ]).split("\n");
  const commit = git(
    ["commit-tree", tree, "-m", `Release ${version}`, "-m", `Built from ${source}.`],
    {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
      GIT_COMMITTER_DATE: date,
    },
  );
  git(["branch", "--force", BRANCH, commit]);
  return commit;
}
