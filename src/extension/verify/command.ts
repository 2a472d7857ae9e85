// `/debrief verify`: asks once, runs the checks, and shows a card that no model sees.
import { parseArgs } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { VerificationCard, VerifyRequest } from "../../node/addon.cjs";
import { loadAddon } from "../addon.ts";
import { tell, terminalSafe } from "../output.ts";
import { readSession } from "../session-input.ts";
import { addSubcommand } from "../subcommands.ts";
import { watched } from "./watched.ts";

const USAGE =
  'Usage: /debrief verify [--prove] [--check "COMMAND"]… [--base REV] [--yes] [--timeout-ms N]';

export type ShowCard = (ctx: ExtensionContext, card: VerificationCard) => void;

export function registerVerifyCommand(pi: ExtensionAPI, show: ShowCard): void {
  let isRunning = false;
  addSubcommand(pi, {
    name: "verify",
    description: "Run the project's checks, and tell new failures from old ones",
    takesArguments: true,
    async run(ctx, signal, args) {
      const typed = parse(args, ctx.cwd);
      if (!typed) return tell(ctx, USAGE, "error");
      if (isRunning) return tell(ctx, "The checks are already running.", "warning");
      if (!ctx.isIdle()) return tell(ctx, "Verify when the agent has finished.", "warning");
      isRunning = true;
      try {
        const card = await verify(ctx, signal, typed.request, typed.yes);
        if (card) show(ctx, card);
      } finally {
        isRunning = false;
      }
    },
  });
}

async function verify(
  ctx: ExtensionContext,
  signal: AbortSignal,
  request: VerifyRequest,
  yes: boolean,
): Promise<VerificationCard | undefined> {
  const question = await readSession(ctx, signal, (session, cancel) =>
    loadAddon().verifyQuestion(session, request, cancel),
  );
  if (!yes && question.needsConsent && !(await agrees(ctx, question.listing))) return undefined;
  const agreed = yes || question.needsConsent ? question.id : undefined;
  const card = await watched(ctx, signal, (session, progress, cancel) =>
    loadAddon().verifyCard(session, request, agreed, progress, cancel),
  );
  if (!card) tell(ctx, "The checks were stopped.");
  return card;
}

async function agrees(ctx: ExtensionContext, listing: string): Promise<boolean> {
  if (!ctx.hasUI) {
    tell(ctx, `Nothing was run. Add --yes to approve these checks:\n${listing}`, "error");
    return false;
  }
  const title = "Run these checks, now and later, in this project?";
  if (await ctx.ui.confirm(title, terminalSafe(listing))) return true;
  tell(ctx, "Nothing was run.");
  return false;
}

/** `undefined` if the words do not fit the usage. */
function parse(text: string, cwd: string): { request: VerifyRequest; yes: boolean } | undefined {
  const words = text.match(/(?:[^\s"']|"[^"]*"|'[^']*')+|["']/g) ?? [];
  try {
    const { values } = parseArgs({
      args: words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
      options: {
        check: { type: "string", multiple: true },
        base: { type: "string" },
        prove: { type: "boolean" },
        yes: { type: "boolean" },
        "timeout-ms": { type: "string" },
      },
    });
    const { check = [], base, prove = false, yes = false, "timeout-ms": limit } = values;
    if (limit !== undefined && !/^[1-9]\d{0,8}$/.test(limit)) return undefined;
    const timeoutMs = limit === undefined ? undefined : Number(limit);
    return { request: { cwd, checks: check, base, prove, timeoutMs }, yes };
  } catch {
    return undefined;
  }
}
