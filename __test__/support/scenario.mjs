// What a test starts from: a scripted model and a sandbox, with Pi a call away. All of it ends with
// the test.
import { onTestFinished, test } from "vitest";
import { startMockModel } from "./mock-model.mjs";
import { runPi, startPi } from "./pi.mjs";
import { createSandbox } from "./sandbox.mjs";
import { hasTmux, startTui } from "./tui.mjs";

/**
 * `script` goes to `startMockModel` and the other options to `createSandbox`. Each way to start Pi
 * takes its arguments, then options such as `extensions` (by default, this package alone).
 */
export async function scenario({ version, script, ...sandboxOptions } = {}) {
  const model = await startMockModel(script);
  const sandbox = createSandbox({ baseUrl: model.baseUrl, ...sandboxOptions });
  const stops = [];
  onTestFinished(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await model.close();
    sandbox.remove();
  });
  const onSpawn = ({ child, exited }) => stops.push(() => child.kill("SIGKILL") && exited);
  const launch = (args, options) => ({ version, sandbox, args, onSpawn, ...options });

  return {
    model,
    sandbox,
    rpc: (args = [], options = {}) => startPi(launch(args, options)),
    print: (args, options) => runPi(launch(["-p", ...args], options)),
    /** Also gives `events`, and so throws unless every line of stdout is JSON. */
    async json(args, options) {
      const result = await runPi(launch(["--mode", "json", ...args], options));
      const lines = result.stdout.split("\n").filter(Boolean);
      return { ...result, events: lines.map((line) => JSON.parse(line)) };
    },
    async tui(args = [], options = {}) {
      const tui = await startTui(launch(args, options));
      stops.push(tui.close);
      return tui;
    },
  };
}

/** A test of the terminal UI. Without tmux it is skipped, and says why. */
export const tuiTest = (name, body) =>
  test(name, (context) => {
    context.skip(!hasTmux, "tmux is not installed");
    return body(context);
  });
