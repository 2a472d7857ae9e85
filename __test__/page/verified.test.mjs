// The result of `verify`, on the page.
import { join } from "node:path";
import { expect, test } from "vitest";
import { moved } from "../cli/shell.mjs";
import { entriesOf, reply, toolUse, user } from "../library/session-files.mjs";
import { NODE } from "../verify/projects.mjs";
import { project, SUMS } from "../verify/rig.mjs";
import { visit } from "./open.mjs";

test("the outcome is marked as verified, with its finding, until the files change", async () => {
  const machine = project();
  const edit = toolUse("write", { path: "cart.js", content: "export {};" }, "ok");
  const entries = entriesOf(user("Change the total"), edit, reply("Done."));
  machine.keep(moved(entries, new Date().toISOString()));
  machine.change(NODE.files({ total: 3 }, [{ ...SUMS, wants: 3 }]));
  await machine.verify(["--yes", "--prove"]);
  const open = async () => {
    await machine.run(["analyze", "--html", join(machine.root, "page.html")]);
    return visit(join(machine.root, "page.html"));
  };

  const { page, seen } = await open();
  expect(await page.textContent("#outcome")).toMatch(/^passing, verified\s+npm test passed/);
  expect(await page.textContent("#old-tests-fail")).toContain("Its old version fails");
  expect(seen).toEqual([]);

  machine.change({ "cart.js": "" });
  const later = await (await open()).page.textContent("#outcome");
  expect(later).toMatch(/^unchecked.*The files have changed since they were verified/s);
});
