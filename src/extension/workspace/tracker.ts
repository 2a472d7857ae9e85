// Tells the addon's recorder when each tool call begins and ends, and notes in the session what the
// calls changed.
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
} from "@earendil-works/pi-coding-agent";
import type { RecorderCall, WorkspaceRecorder } from "../../node/addon.cjs";
import { hasAddon, loadAddon } from "../addon.ts";
import { warnOnce } from "../options.ts";
import { guarded, messageOf } from "../output.ts";
import { takesSnapshots } from "../reset/options.ts";
import { repeatUntilStopped, watchUntilEdited } from "./consent.ts";
import { appendChanges } from "./entries.ts";
import { type Answer, foldersOf } from "./store.ts";
import { describeCall, mayChangeFiles } from "./tools.ts";

const PATIENCE_MS = 5000;
const TOO_SLOW = "a snapshot took over 5 seconds";

export interface Tracker {
  /** Why this project has no snapshots, once that is known. */
  whyOff(): string | undefined;
  /** Runs `work` once the snapshots that were asked for have been taken. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result>;
}

interface OpenCall {
  isEdit: boolean;
  /** When it began to run, as far as that is known. */
  startedAt: number;
  /** A call that is blocked does not run. */
  ran: boolean;
  /** Why there is no snapshot from before it. */
  gap: string | undefined;
  stopWatching?: () => void;
}

export function registerTracker(pi: ExtensionAPI): Tracker {
  let recorder: WorkspaceRecorder | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let whyOff: string | undefined;
  let isClosed = false;
  const open = new Map<string, OpenCall>();
  /** The calls that a script in code mode made. The session knows them by the script's id. */
  const nested = new Set<string>();

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  function isOn(ctx: ExtensionContext): boolean {
    return !isClosed && !whyOff && takesSnapshots(pi, ctx) && hasAddon();
  }

  /** Resolves with the addon's answer, or with the reason why there is none. */
  function record<Value>(
    ctx: ExtensionContext,
    ask: (recorder: WorkspaceRecorder) => Promise<Answer<Value>>,
  ): Promise<{ Ok: Value } | string> {
    const asked = inTurn(async () => {
      if (isClosed || whyOff) return whyOff ?? "the session was closed";
      recorder ??= openRecorder(ctx);
      const answer = await ask(recorder);
      if ("Ok" in answer) return answer;
      const { kind, why } = answer.Err;
      if (kind !== "failed") {
        whyOff = why;
        recorder.close();
      }
      if (kind === "over-limit") warnOnce(ctx, `Snapshots are off, because ${why}.`);
      return why;
    });
    return asked.catch(messageOf);
  }

  /** Another extension may ask for consent after our snapshot, and the user may save meanwhile. */
  function watchConsent(ctx: ExtensionContext, call: RecorderCall, input: object) {
    const [file] = call.edits ?? [];
    if (file) {
      return watchUntilEdited(file, input, () => void record(ctx, (it) => it.begin(call)));
    }
    if (call.tool !== "bash") return undefined;
    return repeatUntilStopped(() => record(ctx, (it) => it.lookAgain()));
  }

  async function end(ctx: ExtensionContext, id: string): Promise<void> {
    const call = open.get(id);
    if (!call) return;
    open.delete(id);
    call.stopWatching?.();
    const ran = call.ran && !call.gap;
    const noteEnd = guarded("The snapshot", async () => {
      const answer = await record(ctx, (it) => it.end({ id, ran, startedAt: call.startedAt }));
      if (isClosed) return;
      if (typeof answer === "string") return ran ? noteGap(id, answer) : undefined;
      if (!answer.Ok) return;
      const calls = answer.Ok.calls.filter((ended) => !nested.delete(ended));
      appendChanges(pi, { by: "agent", ...answer.Ok, calls });
    });
    const noted = noteEnd(undefined, ctx);
    // If it comes late, its entry overrules the gap.
    const gap = call.gap ?? (await patiently(noted));
    if (gap && call.ran) noteGap(id, gap);
  }

  function noteGap(id: string, gap: string): undefined {
    appendChanges(pi, { by: "agent", steps: [], calls: [id], gap });
  }

  pi.on(
    "message_start",
    guarded("The snapshot", ({ message }, ctx) => {
      if (message.role === "user" && isOn(ctx)) void record(ctx, (it) => it.beginRequest());
    }),
  );

  pi.on(
    "tool_call",
    guarded("The snapshot", async ({ toolCallId, toolName, parentToolCallId, input }, ctx) => {
      if (!mayChangeFiles(toolName) || !isOn(ctx)) return undefined;
      const call = describeCall(toolCallId, toolName, input, ctx.cwd);
      const begun = await patiently(record(ctx, (it) => it.begin(call)));
      if (whyOff || (typeof begun !== "string" && !begun.Ok)) return undefined;
      if (parentToolCallId) nested.add(toolCallId);
      open.set(toolCallId, {
        isEdit: call.edits !== undefined,
        startedAt: Date.now(),
        ran: false,
        gap: typeof begun === "string" ? begun : undefined,
        stopWatching: watchConsent(ctx, call, input),
      });
      return undefined;
    }),
  );

  // Pi's shell sends an empty update just before it starts the command.
  pi.on("tool_execution_update", ({ toolCallId, toolName, partialResult }) => {
    const call = open.get(toolCallId);
    if (!call?.stopWatching || toolName !== "bash") return;
    call.stopWatching();
    call.stopWatching = undefined;
    if (partialResult?.content?.length === 0) call.startedAt = Date.now();
  });

  pi.on("tool_result", ({ toolCallId, isError }, ctx) => {
    const call = open.get(toolCallId);
    // An edit that was aborted may have written its file first.
    if (call) call.ran = !call.isEdit || !isError || Boolean(ctx.signal?.aborted);
    return undefined;
  });

  pi.on(
    "tool_execution_end",
    guarded("The snapshot", ({ toolCallId }, ctx) => end(ctx, toolCallId)),
  );

  // An abort can leave a call with no end.
  pi.on(
    "agent_end",
    guarded("The snapshot", async (_event, ctx) => {
      for (const id of [...open.keys()]) await end(ctx, id);
    }),
  );

  pi.on(
    "user_bash",
    guarded("The snapshot", async ({ command }, ctx) => {
      const call = { id: "", tool: "bash", command };
      if (recorder && isOn(ctx)) await patiently(record(ctx, (it) => it.noteOutsider(call)));
      return undefined;
    }),
  );

  pi.on("session_shutdown", () => {
    isClosed = true;
    for (const call of open.values()) call.stopWatching?.();
    open.clear();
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
    stays: true,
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
