// Makes one real release of all six binaries, in a copy of the working tree, for every check to
// install from.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BINARIES } from "../../../scripts/release/platforms.mjs";
import { hostedRepository } from "../repository.mjs";

export default function setup({ provide }) {
  const host = realpathSync(mkdtempSync(join(tmpdir(), "pi-debrief-")));
  const repository = hostedRepository(host);
  cpSync(BINARIES, join(repository, "dist", "binaries"), { recursive: true });
  execFileSync(process.execPath, ["scripts/release.mjs"], { cwd: repository, stdio: "inherit" });
  provide("release", { host, repository });
  return () => rmSync(host, { recursive: true, force: true });
}
