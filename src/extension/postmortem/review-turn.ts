// The review's one turn in the conversation: what Pi's events say about it, and what its requests
// are given.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ReviewRequest } from "../../node/addon.cjs";
import type { RequestMessages } from "../pi-versions.ts";
import { describeReply } from "./relay.ts";

export const REQUEST_TYPE = "agent-postmortem-request";

type Message = RequestMessages[number];

export class ReviewTurn {
  /** Pi has put the prompt into the conversation. */
  isDelivered = false;
  /** The model called tools and was refused. The turn is over, whatever Pi does next. */
  hasCalledTools = false;
  compactions = 0;
  /** The first entry that a compaction kept, if a request of the review followed it. */
  compactedTo: string | undefined;
  #lastCut: string | undefined;
  /** The latest reply: Pi retries after an error or an overflow. */
  #reply: AssistantMessage | undefined;
  readonly #requestId: string;
  #plan: ReviewRequest;

  constructor(requestId: string, plan: ReviewRequest) {
    this.#requestId = requestId;
    this.#plan = plan;
  }

  /** The custom message that stays in the history. */
  get prompt() {
    const details = { request_id: this.#requestId };
    return { customType: REQUEST_TYPE, content: this.#plan.prompt, display: true, details };
  }

  get reply() {
    return this.#reply && describeReply(this.#reply);
  }

  /** The model has had its say, so nothing that happens from now on interrupts it. */
  get isAnswered(): boolean {
    return this.hasCalledTools || this.#reply?.stopReason === "stop";
  }

  get hasReply(): boolean {
    return this.#reply !== undefined;
  }

  noteCompaction(firstKeptEntryId: string | undefined): void {
    this.compactions += 1;
    this.#lastCut = firstKeptEntryId;
  }

  /** Takes a plan that was made after the last compaction. */
  replan(plan: ReviewRequest): void {
    this.#plan = plan;
  }

  isReply(message: Message): boolean {
    return message === this.#reply;
  }

  /**
   * Notes a message that starts, and says whether the model's next words would answer it and not
   * the review.
   */
  isInterleaved(message: Message): boolean {
    if (this.#isPrompt(message)) this.isDelivered = true;
    // Other extensions attach custom messages to any prompt; those come before the first reply.
    else if (message.role === "custom") return this.#reply !== undefined;
    return message.role === "user";
  }

  noteEnded(message: Message): void {
    if (message.role === "assistant" && this.isDelivered && !this.hasCalledTools)
      this.#reply = message;
    if (message.role === "toolResult") this.hasCalledTools = true;
  }

  /**
   * The request with the material just before the prompt, where it leaves the cached prefix as it
   * is.
   */
  withMaterial(messages: RequestMessages): RequestMessages {
    if (!this.isAnswered) this.compactedTo = this.#lastCut;
    const custom = (content: string): Message => ({
      ...this.prompt,
      role: "custom",
      content,
      timestamp: Date.now(),
    });
    const material = this.#plan.material ? [custom(this.#plan.material)] : [];
    const at = messages.findIndex((message) => this.#isPrompt(message));
    // A compaction after an overflow can summarise the prompt away.
    if (at < 0) return [...messages, ...material, custom(this.#plan.prompt)];
    return messages.toSpliced(at, 0, ...material);
  }

  #isPrompt(message: Message): boolean {
    if (message.role !== "custom" || message.customType !== REQUEST_TYPE) return false;
    return (message.details as { request_id?: string } | undefined)?.request_id === this.#requestId;
  }
}
