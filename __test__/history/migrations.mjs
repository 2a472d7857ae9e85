// A project whose tests fail until a migration has run, and saved sessions that meet that.
import { entriesOf, toolUse, user } from "../library/session-files.mjs";

export const NO_TABLE = 'Error: relation "invoices" does not exist';
export const LESSON = "Run `npm run migrate` before `npm test`.";
export const PASSED = "Tests  3 passed (3)";

export const ran = (command, output = "") => toolUse("bash", { command }, output);

export const failingTests = (output = NO_TABLE) =>
  toolUse("bash", { command: "npm test" }, `${output}\n\nCommand exited with code 1`, true);

/** Its failure is the entry e4. What follows that takes two calls, $0.50 and four seconds. */
export const mendedSession = (output = NO_TABLE) =>
  entriesOf(
    user("Add a due date to invoices"),
    failingTests(output),
    ran("npm run migrate"),
    ran("npm test", PASSED),
  );

export const smoothSession = () => entriesOf(user("Rename the export"), ran("npm test", PASSED));

export function writeProject(sandbox) {
  const scripts = { test: "node check.cjs", migrate: "node migrate.cjs" };
  sandbox.write("package.json", JSON.stringify({ name: "shop", version: "1.0.0", scripts }));
  sandbox.write("migrate.cjs", 'require("node:fs").writeFileSync("schema.js", "// 1");');
  sandbox.write(
    "check.cjs",
    `const isMigrated = require("node:fs").existsSync("schema.js");
     console.log(isMigrated ? ${JSON.stringify(PASSED)} : ${JSON.stringify(NO_TABLE)});
     process.exitCode = isMigrated ? 0 : 1;`,
  );
}
