// A small project for each runner, with the links and installs that lead a copy back to it.
//
// `files(code, tests)` gives the files. `code` has what each function returns, and a test has a
// `name`, the function that it `calls` and the number that it `wants`. `install` makes the ignored
// dependencies. `probe` succeeds if the runner is installed.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE } from "../support/sandbox.mjs";

const each = (items, write) => items.map(write).join("");
const functions = (code, write) => each(Object.entries(code), ([name, n]) => write(name, n));
const javascript = (code) => functions(code, (name, n) => `export const ${name} = () => ${n};\n`);

export function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

export const NODE = {
  name: "node:test",
  probe: "node --version",
  command: "npm test",
  files: (code, tests) => ({
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "cart.js": javascript(code),
    "cart.test.js": `import assert from "node:assert";
import { test } from "node:test";
import * as cart from "./cart.js";
${each(
  tests,
  (it) => `test("${it.name}", () => assert.equal(cart.${it.calls}(), ${it.wants}));\n`,
)}`,
  }),
};

const VITEST = {
  name: "vitest in a workspace",
  probe: "node --version",
  command: "npm test",
  files: (code, tests) => ({
    ".gitignore": "node_modules/\n",
    "package.json": '{ "workspaces": ["packages/*"], "scripts": { "test": "vitest --globals" } }\n',
    "packages/cart/package.json": '{ "name": "@shop/cart", "type": "module", "main": "cart.js" }\n',
    "packages/cart/cart.js": javascript(code),
    "packages/web/web.test.mjs": `import * as cart from "@shop/cart";
${each(
  tests,
  (it) => `test("${it.name}", () => expect(cart.${it.calls}()).toBe(${it.wants}));\n`,
)}`,
  }),
  install(cwd) {
    const modules = join(cwd, "node_modules");
    // An absolute link, as `npm link` makes, leads from any copy back to the new code.
    link(join(cwd, "packages/cart"), join(modules, "@shop/cart"));
    link(join(PACKAGE, "node_modules/vitest"), join(modules, "vitest"));
    link("../vitest/vitest.mjs", join(modules, ".bin/vitest"));
  },
};

/** Makes an environment with what `pip install -e` writes for a project with a `src` folder. */
export function installEditable(cwd, environment = join(cwd, ".venv")) {
  const options = ["--without-pip", "--system-site-packages"];
  execFileSync("/usr/bin/python3", ["-m", "venv", ...options, environment]);
  const [python] = readdirSync(join(environment, "lib"));
  const packages = join(environment, "lib", python, "site-packages");
  writeFileSync(join(packages, "__editable__.cart-1.0.pth"), `${join(cwd, "src")}\n`);
}

export const PYTEST = {
  name: "pytest with an editable install",
  probe: "/usr/bin/python3 -m pytest --version",
  command: ".venv/bin/python -m pytest",
  files: (code, tests) => ({
    ".gitignore": ".venv/\n",
    "pyproject.toml": '[project]\nname = "cart"\nversion = "1.0"\n',
    "src/cart/__init__.py": functions(code, (name, n) => `def ${name}():\n    return ${n}\n`),
    "tests/test_cart.py": `import cart
${each(tests, (it) => `def test_${it.name}():\n    assert cart.${it.calls}() == ${it.wants}\n`)}`,
  }),
  install: installEditable,
};

const CARGO = {
  name: "cargo",
  probe: "cargo --version",
  command: "cargo test --no-fail-fast",
  files: (code, tests) => ({
    ".gitignore": "/target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "cart"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": `${functions(code, (name, n) => `pub fn ${name}() -> u8 { ${n} }\n`)}
#[cfg(test)]
mod tests {
${each(
  tests,
  (it) => `    #[test] fn ${it.name}() { assert_eq!(super::${it.calls}(), ${it.wants}); }\n`,
)}}
`,
  }),
};

const GO = {
  name: "go",
  probe: "go version",
  command: "go test ./...",
  files: (code, tests) => ({
    "go.mod": "module cart\n\ngo 1.18\n",
    "cart.go": `package cart
${functions(code, (name, n) => `func ${name}() int { return ${n} }\n`)}`,
    "cart_test.go": `package cart
import "testing"
${each(
  tests,
  ({ name, calls, wants }) => `func Test_${name}(t *testing.T) {
  if ${calls}() != ${wants} { t.Errorf("${calls} is %d", ${calls}()) }
}
`,
)}`,
  }),
};

export const PROJECTS = [NODE, VITEST, PYTEST, CARGO, GO];
