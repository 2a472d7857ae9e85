// A long real session, opened in real Pi, gives a checkpoint and then a report. Needs the folder
// ../shared.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { ownPi, readArtifact } from "../postmortem/rig.mjs";
import { PI_VERSIONS } from "../support/pi.mjs";
import { PACKAGE } from "../support/sandbox.mjs";

const SESSION = join(PACKAGE, "..", "shared", "sessions", "v1-sonnet45-themes-many-aborts.jsonl");

beforeEach(({ skip }) => skip(!existsSync(SESSION), "../shared/sessions is absent"));

test.each(PI_VERSIONS)(
  "in Pi %s its checkpoint uses its budget and stays within it",
  async (version) => {
    const options = {
      version,
      model: { contextWindow: 200_000 },
      settings: { compaction: { enabled: false } },
    };
    const { start, sandbox } = await ownPi(options);
    // Pi rewrites what it opens, and works in the folder that the header names.
    const [header, ...lines] = readFileSync(SESSION, "utf8").split("\n");
    const moved = JSON.stringify({ ...JSON.parse(header), cwd: sandbox.cwd });
    const copy = sandbox.write("../copy.jsonl", [moved, ...lines].join("\n"));
    const rig = await start(["--session", copy, "--model", "mock/m1"]);

    const checkpoint = await rig.compact();
    expect(checkpoint).toMatchObject({
      status: "BOUND",
      reflection_status: "completed",
      artifact_status: "saved",
    });
    expect(checkpoint.input).toMatchObject({
      token_limit: 64_000,
      truncated: true,
      fits_budget: true,
    });
    const [{ system, last }] = rig.requests("checkpoint");
    const tokens = Buffer.byteLength(system + last) / 2;
    expect(tokens).toBeLessThanOrEqual(64_000);
    expect(tokens).toBeGreaterThan(0.9 * 64_000);

    const review = await rig.review();
    expect(review).toMatchObject({
      status: "completed",
      checkpoint_ids: [checkpoint.checkpoint_id],
    });
    expect(readArtifact(rig.pathOf(review)).body).toMatch(/^#+ Evidence$/m);
  },
);
