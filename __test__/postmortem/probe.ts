// A second extension for the tests. It does what RPC has no command for, and what other extensions
// do to us.
import { readdirSync } from "node:fs";
import { registerProviders } from "./providers.ts";

export default function (pi) {
  const command = (name, handler) => pi.registerCommand(name, { handler });

  command("probe-reload", (_args, ctx) => ctx.reload());

  // As the terminal UI does it: the turn is stopped first.
  command("probe-tree", async (id, ctx) => {
    ctx.abort();
    await ctx.waitForIdle();
    await ctx.navigateTree(id, { summarize: false });
  });

  command("probe-append", (json) => {
    const { type, data } = JSON.parse(json);
    pi.appendEntry(type, data);
  });

  command("probe-as-user", (uid) => process.seteuid(Number(uid)));

  // Past a limit on file sizes a write fails, as on a full disk, but also raises a signal that
  // would end Pi.
  command("probe-ignore-signal", (signal) => process.on(signal, () => {}));

  command("probe-die-at", (event) => pi.on(event, () => process.kill(process.pid, "SIGKILL")));

  command("probe-cancel-compactions", () =>
    pi.on("session_before_compact", () => ({ cancel: true })),
  );

  command("probe-break-start", () =>
    pi.on("before_agent_start", (event) => {
      event.systemPromptOptions.selectedTools = undefined;
    }),
  );

  command("probe-resources", async (_args, ctx) => {
    // Native objects are freed by finalizers, which run a turn of the loop after the collection.
    for (let round = 0; round < 3; round++) {
      globalThis.gc();
      await new Promise(setImmediate);
    }
    const resources = {
      ...process.memoryUsage(),
      timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
      listeners: process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0),
      files: readdirSync("/dev/fd").length,
    };
    ctx.ui.notify(JSON.stringify(resources));
  });

  registerProviders(pi);
}
