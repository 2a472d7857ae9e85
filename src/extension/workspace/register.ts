// Registers snapshots, and `/debrief diff`, `undo` and `redo`.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { UndoScope } from "../../node/addon.cjs";
import { counted, tell } from "../output.ts";
import { unsentStart } from "../reset/entries.ts";
import { rewriteUnsent } from "../reset/files.ts";
import { addSubcommand } from "../subcommands.ts";
import { showDiff } from "./diff.ts";
import { tellAgent, undoneLine } from "./telling.ts";
import { parsePaths } from "./tools.ts";
import { changeFiles } from "./undo.ts";
import { whyNoSteps } from "./wording.ts";
import { trackWorkspace, type Workspace } from "./workspace.ts";

export function registerWorkspace(pi: ExtensionAPI): Workspace {
  const workspace = trackWorkspace(pi);

  async function run(kind: "undo" | "redo", ctx: ExtensionContext, scope: UndoScope) {
    if (!ctx.isIdle()) {
      const why = "the agent is busy. Wait for it, or press Esc to stop it.";
      return tell(ctx, `Cannot ${kind}: ${why}`, "error");
    }
    const trail = workspace.trail(ctx);
    const nothing = `There is nothing to ${kind}.`;
    if (trail.steps.length === 0) return tell(ctx, `${nothing} ${whyNoSteps(trail)}`);
    const outcome = await changeFiles(pi, ctx, workspace, { kind, trail, scope });
    const { result, changed, lines } = outcome;
    if (result === "declined") return tell(ctx, "No file was changed.");
    if (result === "unasked") {
      const how = `No file was changed. Without a UI, use \`pi-debrief ${kind} --yes\` for:`;
      return tell(ctx, [how, ...lines].join("\n"), "error");
    }
    const files = counted(changed.length, "file");
    const made =
      kind === "undo"
        ? `Put back ${files}. /debrief redo brings the changes back.`
        : `Brought the changes back in ${files}.`;
    const report = [result === "made" ? made : nothing, ...lines].join("\n");
    tell(ctx, report, outcome.hasFailed ? "warning" : "info");
    if (changed.length === 0) return;
    if (unsentStart(ctx.sessionManager.getBranch())) rewriteUnsent(pi, ctx);
    else tellAgent(pi, undoneLine(kind, changed));
  }

  addSubcommand(pi, {
    name: "diff",
    description: "Show what the agent changed in this task, through the shell too: [PATH…]",
    takesArguments: true,
    run: (ctx, signal, args) =>
      showDiff(ctx, workspace.trail(ctx), parsePaths(args, ctx.cwd), signal),
  });
  addSubcommand(pi, {
    name: "undo",
    description: "Take out what the agent changed for the last N requests: [N] [PATH…]",
    takesArguments: true,
    async run(ctx, _signal, args) {
      const [, count = "1", rest = args] = /^(\d{1,9})(?:\s+(.*))?$/s.exec(args) ?? [];
      if (Number(count) === 0) return tell(ctx, "Cannot undo: N must be 1 or more.", "error");
      const paths = parsePaths(args === count ? "" : rest, ctx.cwd);
      await run("undo", ctx, { last: Number(count), paths });
    },
  });
  addSubcommand(pi, {
    name: "redo",
    description: "Bring the last undo back: [PATH…]",
    takesArguments: true,
    run: (ctx, _signal, args) => run("redo", ctx, { paths: parsePaths(args, ctx.cwd) }),
  });
  return workspace;
}
