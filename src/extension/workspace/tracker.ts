// Has the addon take a snapshot before and after the agent's tool calls, and notes in the session
// what they changed. Calls that run side by side share one pair of snapshots.
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
} from "@earendil-works/pi-coding-agent";
import type { EndedCalls, WorkspaceRecorder } from "../../node/addon.cjs";
import { hasAddon, loadAddon } from "../addon.ts";
import { warnOnce } from "../options.ts";
import { guarded, messageOf } from "../output.ts";
import { takesSnapshots } from "../reset/options.ts";
import { watchUntilEdited } from "./consent.ts";
import { appendChanges } from "./entries.ts";
import { type Answer, foldersOf } from "./store.ts";
import { editedFile, isEditTool, mayChangeFiles } from "./tools.ts";

const PATIENCE_MS = 5000;
const TOO_SLOW = "a snapshot took over 5 seconds";

export interface Tracker {
  /** Why this project has no snapshots, once that is known. */
  whyOff(): string | undefined;
  /** Runs `work` between snapshots, so that what it writes is not taken for the agent's. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result>;
}

interface Batch {
  /** Each call that has not ended, and when it began to run, as far as that is known. */
  open: Map<string, number>;
  /** The calls that ran. One that was blocked did not. */
  ran: string[];
  ended: EndedCalls;
  /** Why there is no snapshot from before the calls. */
  gap: string | undefined;
  stopWatching: (() => void)[];
}

export function registerTracker(pi: ExtensionAPI): Tracker {
  let recorder: WorkspaceRecorder | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let whyOff: string | undefined;
  let isClosed = false;
  let batch: Batch | undefined;

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  function isOn(ctx: ExtensionContext): boolean {
    return !isClosed && !whyOff && takesSnapshots(pi, ctx) && hasAddon();
  }

  /** Resolves with the addon's answer, or with the reason why there is none. */
  function snapshot<Value>(
    ctx: ExtensionContext,
    take: (recorder: WorkspaceRecorder) => Promise<Answer<Value>>,
  ): Promise<{ Ok: Value } | string> {
    const taken = inTurn(async () => {
      if (isClosed || whyOff) return whyOff ?? "the session was closed";
      recorder ??= openRecorder(ctx);
      const answer = await take(recorder);
      if ("Ok" in answer) return answer;
      const { kind, why } = answer.Err;
      if (kind !== "failed") {
        whyOff = why;
        recorder.close();
      }
      if (kind === "over-limit") warnOnce(ctx, `Snapshots are off, because ${why}.`);
      return why;
    });
    return taken.catch(messageOf);
  }

  async function noteEnd(ctx: ExtensionContext, { ran, ended }: Batch): Promise<void> {
    const answer = await snapshot(ctx, (recorder) => recorder.end(ended));
    if (isClosed) return;
    if (typeof answer === "string") return noteGap(ran, answer);
    // An edit with no entry would look as if it had no snapshot.
    if (!answer.Ok && ended.edited.length === 0) return;
    const { step, ...listed } = answer.Ok ?? {};
    appendChanges(pi, { by: "agent", steps: step ? [step] : [], calls: ran, ...listed });
  }

  /** A new first snapshot makes the user's save a part of what was there before. */
  function watchConsent(ctx: ExtensionContext, waiting: Batch, file: string, edits: unknown): void {
    const beginAgain = () => {
      if (waiting.ran.length === 0) void snapshot(ctx, (recorder) => recorder.begin());
    };
    waiting.stopWatching.push(watchUntilEdited(file, edits, beginAgain));
  }

  function closeBatch(): void {
    for (const stop of batch?.stopWatching ?? []) stop();
    batch = undefined;
  }

  function noteGap(calls: string[], gap: string): void {
    appendChanges(pi, { by: "agent", steps: [], calls, gap });
  }

  // The slow snapshot, the first or the one after the user's own work, is taken while the model
  // thinks.
  pi.on(
    "agent_start",
    guarded("The snapshot", (_event, ctx) => {
      closeBatch();
      if (isOn(ctx)) void snapshot(ctx, (recorder) => recorder.begin());
    }),
  );

  pi.on(
    "tool_call",
    guarded("The snapshot", async ({ toolCallId, toolName, parentToolCallId, input }, ctx) => {
      if (parentToolCallId || !mayChangeFiles(toolName) || !isOn(ctx)) return undefined;
      if (!batch) {
        const begun = await patiently(snapshot(ctx, (recorder) => recorder.begin()));
        if (whyOff) return undefined;
        const gap = typeof begun === "string" ? begun : undefined;
        batch = {
          open: new Map(),
          ran: [],
          ended: { edited: [], mayChangeAny: false },
          gap,
          stopWatching: [],
        };
      }
      batch.open.set(toolCallId, Date.now());
      if (toolName === "edit" && "path" in input && "edits" in input) {
        watchConsent(ctx, batch, editedFile(String(input.path), ctx.cwd), input.edits);
      }
      return undefined;
    }),
  );

  // Another extension may ask for consent after our snapshot. Pi's shell sends an empty update just
  // before it starts the command.
  pi.on("tool_execution_update", ({ toolCallId, toolName, partialResult }) => {
    const isStart = partialResult?.content?.length === 0 && toolName === "bash";
    if (isStart && batch?.open.has(toolCallId)) batch.open.set(toolCallId, Date.now());
  });

  pi.on(
    "tool_result",
    guarded("The snapshot", ({ toolCallId, toolName, input, isError }, ctx) => {
      const startedAt = batch?.open.get(toolCallId);
      if (!batch || startedAt === undefined) return undefined;
      const { ran, ended } = batch;
      ran.push(toolCallId);
      if (!isEditTool(toolName) || typeof input.path !== "string") {
        ended.mayChangeAny = true;
        ended.startedAt = Math.min(startedAt, ended.startedAt ?? startedAt);
      } else if (!isError || ctx.signal?.aborted) {
        // An edit that was aborted may have written its file first.
        ended.edited.push(editedFile(input.path, ctx.cwd));
      }
      return undefined;
    }),
  );

  pi.on(
    "tool_execution_end",
    guarded("The snapshot", async ({ toolCallId }, ctx) => {
      if (!batch?.open.delete(toolCallId) || batch.open.size > 0) return;
      const done = batch;
      closeBatch();
      if (done.ran.length === 0) return;
      if (done.gap) return noteGap(done.ran, done.gap);
      // If it comes late, its entry overrules the gap.
      const noted = guarded("The snapshot", () => noteEnd(ctx, done))(undefined, ctx);
      if ((await patiently(noted)) === TOO_SLOW) noteGap(done.ran, TOO_SLOW);
    }),
  );

  pi.on("session_shutdown", () => {
    isClosed = true;
    closeBatch();
    recorder?.close();
  });

  return { whyOff: () => whyOff, inTurn };
}

function openRecorder(ctx: ExtensionContext): WorkspaceRecorder {
  return new (loadAddon().WorkspaceRecorder)({
    folders: foldersOf(ctx),
    sessionId: ctx.sessionManager.getSessionId(),
    agentFolder: getAgentDir(),
    sessionFolder: ctx.sessionManager.getSessionDir(),
  });
}

/** The work goes on after the wait has ended. */
async function patiently<Result>(work: Promise<Result>): Promise<Result | typeof TOO_SLOW> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<typeof TOO_SLOW>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, TOO_SLOW);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
