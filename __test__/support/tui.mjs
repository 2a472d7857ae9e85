// Drives Pi's real terminal UI in a tmux server of its own.
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { piCommand } from "./pi.mjs";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Starts Pi, or another `command`, in a terminal of the given size, and resolves once it takes input. */
export async function startTui({
  sandbox,
  columns = 80,
  rows = 50,
  timeoutMs = 60_000,
  ...options
}) {
  const socket = join(sandbox.root, randomUUID().slice(0, 8));
  const config = sandbox.write(
    "../tmux.conf",
    "set -g extended-keys on\nset -g remain-on-exit on\nset -g status off\n",
  );
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", socket, "-f", config, ...args], {
      env: sandbox.env,
      encoding: "utf8",
    });
  tmux(
    "new-session",
    "-d",
    "-x",
    `${columns}`,
    "-y",
    `${rows}`,
    "-c",
    sandbox.cwd,
    ...(options.command ?? piCommand(options)),
  );

  const screen = () => tmux("capture-pane", "-p").trimEnd();
  const hasExited = () => tmux("display-message", "-p", "#{pane_dead}").trim() === "1";
  async function until(test, what) {
    for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(100)) {
      if (test()) return screen();
    }
    throw new Error(`The terminal never showed ${what}:\n${screen()}`);
  }

  const tui = {
    /** The visible text. */
    screen,
    /** Resolves with the screen once it holds a string or matches a pattern. */
    waitFor: (match) =>
      until(
        () => (typeof match === "string" ? screen().includes(match) : match.test(screen())),
        match,
      ),
    type: (text) => tmux("send-keys", "-l", "--", text),
    /** Presses keys by their tmux names: "Enter", "Escape", "C-c", "M-Enter". */
    press: (...keys) => tmux("send-keys", ...keys),
    /** Enters a line. It is pasted, so that no completion menu takes the Enter key. */
    submit(text) {
      tmux("set-buffer", "--", text);
      tmux("paste-buffer", "-p");
      tui.press("Enter");
    },
    resize: (width) => tmux("resize-window", "-x", `${width}`, "-y", `${rows}`),
    /** Quits as a user would: clears the editor, then Ctrl+D. */
    async quit() {
      tui.press("C-c", "C-d");
      await until(hasExited, "Pi's exit");
    },
    close() {
      // On a hang-up Pi would go on writing to a sandbox that is being removed.
      const pane = spawnSync("tmux", [
        "-S",
        socket,
        "display-message",
        "-p",
        "#{?pane_dead,,#{pane_pid}}",
      ]);
      const pid = Number(pane.stdout);
      if (pid > 0) process.kill(pid, "SIGKILL");
      spawnSync("tmux", ["-S", socket, "kill-server"]);
    },
  };
  // Pi lists its extensions once they are bound and the editor accepts a line.
  await tui.waitFor(options.ready ?? "[Extensions]").catch((error) => {
    tui.close();
    throw error;
  });
  return tui;
}
