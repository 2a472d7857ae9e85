// `/debrief page`: saves the live session's page, and opens it where there is a desktop.
import { spawn } from "node:child_process";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { loadAddon } from "../addon.ts";
import { tell } from "../output.ts";
import { readSession } from "../session-input.ts";
import { addSubcommand } from "../subcommands.ts";

export function registerPage(pi: ExtensionAPI): void {
  addSubcommand(pi, {
    name: "page",
    description: "Save this session as a web page, with its newest report, and open it",
    async run(ctx, signal) {
      const path = await readSession(ctx, signal, (session, cancel) =>
        loadAddon().savePage(session, ctx.cwd, cancel),
      );
      tell(ctx, `Page saved: ${path}`);
      const opener = ctx.mode === "tui" ? desktopOpener() : undefined;
      if (!opener) return;
      const child = spawn(opener, [path], { detached: true, stdio: "ignore" });
      // The user has the path, so a missing opener needs no notice.
      child.on("error", () => {});
      child.unref();
    },
  });
}

/** The program that opens a file on the user's desktop, if Pi runs on one. */
function desktopOpener(): string | undefined {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  if (process.platform === "darwin") return SSH_CONNECTION ? undefined : "open";
  if (process.platform === "win32") {
    // By its full path, since Windows would first look in the project's folder.
    return SSH_CONNECTION ? undefined : `${process.env.SystemRoot}\\explorer.exe`;
  }
  return DISPLAY || WAYLAND_DISPLAY ? "xdg-open" : undefined;
}
