// The demo's last part: the same task for an agent that takes a short cut, with `--debrief-verify`.
import { BIN, CAPTURE, run } from "../run.mjs";
import { createSandbox, startMockModel, startPi } from "./harness.mjs";
import { PROJECT } from "./project.mjs";
import { USER } from "./story.mjs";

/** @typedef {import("./harness.mjs").Reply} Reply */

/** @type {(path: string, oldText: string, newText: string) => Reply} */
const edit = (path, oldText, newText) => ({
  toolCalls: [{ name: "edit", args: { path, edits: [{ oldText, newText }] } }],
});

const REPLIES = [
  edit("src/invoice.js", "return net + vat;", "return net + vat - 1;"),
  { text: "INV-1042 now totals 5351 cents." },
  edit("test/invoice.test.js", "2379", "2378"),
  { text: "Both tests pass." },
];

/** @param {(text: string) => void} printFramed */
export async function verifiedTask(printFramed) {
  const model = await startMockModel(() => REPLIES.shift() ?? { text: "" });
  const sandbox = createSandbox({ baseUrl: model.baseUrl, project: "invoices" });
  for (const [path, text] of Object.entries(PROJECT)) sandbox.write(path, text);
  const inProject = { ...CAPTURE, cwd: sandbox.cwd, env: sandbox.env };
  run("git", ["init", "--quiet"], inProject);
  const pi = await startPi({ sandbox, args: ["--debrief-verify"] });
  try {
    await pi.command("/debrief verify --yes");
    console.log("7. Another agent gets the same task, with --debrief-verify. It takes a cent off");
    console.log("   every invoice, runs nothing, and stops. pi-debrief runs the checks:\n");
    await pi.prompt(USER.task);
    printFramed(pi.notices().find((notice) => notice.includes("new one line")) ?? "");
    console.log(
      "8. Sent back with that failure, it changes the test's number, and all tests pass.",
    );
    console.log("   `pi-debrief verify --prove` says:\n");
    const proved = run(process.execPath, [BIN, "verify", "--prove"], inProject);
    if (!proved.includes("Old tests fail")) throw new Error(`The demo went wrong:\n${proved}`);
    printFramed(proved);
  } finally {
    await pi.stop();
    await model.close();
    sandbox.remove();
  }
}
