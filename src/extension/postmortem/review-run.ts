// One review, from the command to its record: wait for the agent, plan, take the turn, save the
// report.
import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { HostStop, Review, ReviewEnd, ReviewRequest } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { afterRedraw, messageOf, tell } from "../output.ts";
import { readSession } from "../session-input.ts";
import { describeModel, sessionModel } from "./relay.ts";
import { ReviewTurn } from "./review-turn.ts";
import { currentSettings } from "./settings.ts";

const ENTRY_TYPE = "agent-postmortem";
const STATUS_KEY = "debrief-review";

export class ReviewRun {
  /** Set once the prompt is sent. From then on the review has the conversation. */
  turn: ReviewTurn | undefined;
  /** Settles once the record is appended and the user is told. */
  readonly done: Promise<void>;

  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionCommandContext;
  readonly #review: Review;
  readonly #over = new AbortController();
  readonly #whenOver = once(this.#over.signal, "abort");
  #cause: Pick<ReviewEnd, "hostStop" | "error"> | undefined;
  #isDropped = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionCommandContext) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#review = new (loadAddon().Review)({
      sessionId: ctx.sessionManager.getSessionId(),
      sessionFile: ctx.sessionManager.getSessionFile(),
      workspace: ctx.cwd,
      settings: currentSettings(pi, ctx),
    });
    this.done = this.#run().finally(() => ctx.ui.setStatus(STATUS_KEY, undefined));
  }

  /**
   * Notes why the review is about to end. The first cause counts, and none does once the model has
   * answered.
   */
  interrupt(hostStop: HostStop, error?: string): void {
    if (!this.turn?.isAnswered && !this.#over.signal.aborted) this.#cause ??= { hostStop, error };
  }

  /**
   * Ends the review with what it has, and resolves once that is recorded. A fault is left to the
   * command to report.
   */
  async end(): Promise<void> {
    this.#over.abort();
    await this.done.catch(() => {});
  }

  /**
   * Pi may compact between the plan and the request. The review is then planned again, so that the
   * model gets a transcript of what left the context. Not after an overflow: more text could cause
   * another. Never rejects.
   */
  async afterCompaction(): Promise<void> {
    const { turn } = this;
    if (!turn) return;
    const ctx = this.#ctx;
    const entry = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "compaction");
    turn.noteCompaction(entry?.firstKeptEntryId);
    if (turn.hasReply) return;
    try {
      const plan = await this.#plan();
      turn.replan(plan);
      const { announcement } = plan;
      if (announcement) afterRedraw(ctx, () => tell(ctx, `After the compaction: ${announcement}`));
    } catch {
      // The first plan stands, and the report says what the compaction hid from it.
    }
  }

  /** Forgets a review that has not begun: it leaves no record. */
  drop(): void {
    this.#isDropped = true;
    this.#over.abort();
  }

  async #run(): Promise<void> {
    try {
      await this.#begin();
    } catch (error) {
      this.interrupt("START_FAILED", messageOf(error));
    }
    if (this.turn) {
      await this.#idleOrOver();
      // Pi aborts the turn first when it quits or changes the session, and says why only
      // afterwards.
      await Promise.race([setImmediate(), this.#whenOver]);
      if (!this.turn.isDelivered) this.interrupt("REQUEST_NOT_DELIVERED");
    }
    if (!this.#isDropped) await this.#record();
  }

  async #begin(): Promise<void> {
    const ctx = this.#ctx;
    const { signal } = this.#over;
    while (!signal.aborted) {
      if (!ctx.isIdle()) {
        ctx.ui.setStatus(STATUS_KEY, "Postmortem: waiting for the agent to finish…");
        await this.#idleOrOver();
        continue;
      }
      ctx.ui.setStatus(STATUS_KEY, "Postmortem: reviewing the session…");
      const leafId = ctx.sessionManager.getLeafId();
      const plan = await this.#plan();
      // The user can start another turn while Rust reads the session.
      if (signal.aborted || !ctx.isIdle() || ctx.sessionManager.getLeafId() !== leafId) continue;

      if (plan.announcement) tell(ctx, plan.announcement);
      this.turn = new ReviewTurn(this.#review.requestId, plan);
      // Not a user message: another extension could swallow that, and Pi would stay idle until it
      // is accepted.
      this.#pi.sendMessage(this.turn.prompt, { triggerTurn: true });
      return;
    }
  }

  #plan(): Promise<ReviewRequest> {
    const ctx = this.#ctx;
    const model = sessionModel(ctx);
    if (!model) throw new Error("No model is selected. Choose one with /model.");
    const live = {
      model: describeModel(ctx, model),
      contextTokens: ctx.getContextUsage()?.tokens ?? undefined,
      systemPrompt: ctx.getSystemPrompt(),
    };
    return readSession(ctx, this.#over.signal, (session, cancel) =>
      this.#review.plan(session, live, cancel),
    );
  }

  #idleOrOver(): Promise<unknown> {
    return Promise.race([this.#ctx.waitForIdle(), this.#whenOver]);
  }

  async #record(): Promise<void> {
    const { turn } = this;
    this.#over.abort();
    const branch = this.#ctx.sessionManager.getBranch();
    const { record, ok, cancelled, notice } = await this.#review.finish({
      reply: turn?.reply,
      responseEntryId: branch.findLast(
        (entry) => entry.type === "message" && turn?.isReply(entry.message),
      )?.id,
      compactions: turn?.compactions ?? 0,
      compactedTo: turn?.compactedTo,
      ...this.#cause,
    });
    this.#pi.appendEntry(ENTRY_TYPE, record);
    // Without a UI, only an error sets the exit code.
    tell(this.#ctx, notice, ok ? "info" : cancelled && this.#ctx.hasUI ? "warning" : "error");
  }
}
