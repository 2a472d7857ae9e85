// The extension that `pi-debrief review` loads into a Pi of its own, to use the user's login. It
// reads question.json in the current folder and writes answer.json beside it. The command
// removes question.json to stop the request.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { type Api, isContextOverflow, type Model } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { PiAnswer, PiQuestion, PiRequest } from "../../node/addon.cjs";
import { messageOf } from "../output.ts";
import { requestOnce } from "../pi-versions.ts";
import { describeModel, describeReply, sessionModel } from "./relay.ts";

const RETRIES = 2;
const POLL_MS = 50;

export default function (pi: ExtensionAPI): void {
  pi.registerCommand("debrief-one-request", {
    async handler(_args, ctx) {
      const question: PiQuestion = JSON.parse(readFileSync("question.json", "utf8"));
      const answer = await answerTo(question, pi, ctx).catch(
        (error): PiAnswer => ({ kind: "fault", message: messageOf(error) }),
      );
      // The reader takes the file as soon as it is there.
      writeFileSync("answer.partial", JSON.stringify(answer, wellFormed));
      renameSync("answer.partial", "answer.json");
    },
  });
}

async function answerTo(
  { model: name, request }: PiQuestion,
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): Promise<PiAnswer> {
  const model = name ? ctx.modelRegistry.find(name.provider, name.id) : sessionModel(ctx);
  if (!model) return { kind: name ? "unknownModel" : "noLogin" };
  if (!ctx.modelRegistry.hasConfiguredAuth(model)) return { kind: "noLogin" };
  return request
    ? send(request, model, pi, ctx)
    : { kind: "model", model: describeModel(ctx, model) };
}

async function send(
  { text, maxTokens, timeoutMs }: PiRequest,
  model: Model<Api>,
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): Promise<PiAnswer> {
  const level = pi.getThinkingLevel();
  const [timeout, withdrawn] = [AbortSignal.timeout(timeoutMs), new AbortController()];
  const watch = setInterval(() => existsSync("question.json") || withdrawn.abort(), POLL_MS);
  const message = await requestOnce(
    ctx.modelRegistry,
    model,
    { messages: [{ role: "user", content: [{ type: "text", text }], timestamp: Date.now() }] },
    {
      maxTokens,
      reasoning: model.reasoning && level !== "off" ? level : undefined,
      signal: AbortSignal.any([timeout, withdrawn.signal]),
      sessionId: randomUUID(),
      cacheRetention: "none",
      maxRetries: RETRIES,
    },
  ).finally(() => clearInterval(watch));
  const reply = describeReply(message);
  if (reply.stopReason !== "stop" && withdrawn.signal.aborted) reply.stopReason = "aborted";
  else if (reply.stopReason !== "stop" && timeout.aborted) reply.stopReason = "timeout";
  const { input, cacheRead, cacheWrite } = message.usage;
  return {
    kind: "reply",
    reply,
    overflowed: isContextOverflow(message),
    inputTokens: Math.round(input + cacheRead + cacheWrite) || 0,
  };
}

/** Half of a surrogate pair would make the whole answer unreadable. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? Buffer.from(value).toString() : value;
}
