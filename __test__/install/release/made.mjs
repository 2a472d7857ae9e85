// What setup.mjs has made.
import { join } from "node:path";
import { inject } from "vitest";
import { VERSION } from "../rig.mjs";

export const { host, repository } = inject("release");
export const tarballOf = (name) => join(repository, "dist", `${name}-${VERSION}.tgz`);
export const STANDALONE = tarballOf("pi-debrief-standalone");
export const binaryOf = (platform) =>
  join(repository, "dist", "binaries", `pi-debrief.${platform}.node`);
