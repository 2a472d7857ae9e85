// Warns when Pi starts in a session that a reset has left, as it does with a fixed `--session-id`.
import { open, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { afterRedraw, guarded, tell } from "../output.ts";
import { resumeCommand } from "./child-file.ts";
import { isUserMessage, standingReset } from "./entries.ts";

const MOST_FILES_TRIED = 20;
/** A child's header and the start of its reset's record. */
const OPENING_BYTES = 16_384;

export function warnOfAbandonedSession(pi: ExtensionAPI): void {
  pi.on(
    "session_start",
    guarded("Looking for the reset's session", async ({ reason }, ctx) => {
      const { sessionManager } = ctx;
      const standing = reason === "startup" && standingReset(sessionManager.getBranch());
      if (!standing) return;
      const [record, since] = standing;
      // Someone who opened it by name and went on knows where they are.
      const hasFixedId = process.argv.some((argument) => argument.startsWith("--session-id"));
      if (!hasFixedId && since.some(isUserMessage)) return;
      const folder = sessionManager.getSessionDir();
      const child = await findChild(folder, record.reset_id, since[0]?.timestamp ?? "");
      if (!child || child === sessionManager.getSessionFile()) return;
      const warning =
        "This session was abandoned by a reset, and the model sees its old context again. " +
        `To go on in the fresh session: ${resumeCommand(child)}`;
      afterRedraw(ctx, () => tell(ctx, warning, "warning"));
    }),
  );
}

/** A session file's name starts with the time at which it was made. */
async function findChild(folder: string, resetId: string, at: string): Promise<string | undefined> {
  const earliest = at.replace(/[:.]/g, "-");
  const names = (await readdir(folder)).filter((it) => it >= earliest && it.endsWith(".jsonl"));
  for (const name of names.sort().slice(0, MOST_FILES_TRIED)) {
    const file = await open(join(folder, name));
    const { buffer } = await file.read(Buffer.alloc(OPENING_BYTES)).finally(() => file.close());
    if (buffer.includes(resetId)) return join(folder, name);
  }
  return undefined;
}
