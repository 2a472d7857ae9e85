// A tiny project for each test runner.
//
// `probe` succeeds if the runner is installed. `source` is the file that the agent edits, in which
// `total` gives 2. `files(tests)` gives the project's other files. A test has a `name` of one word,
// the total that it `wants`, and perhaps `isSkipped`.

const each = (tests, write) => tests.map(write).join("");

const JAVASCRIPT = { path: "cart.mjs", text: "export const total = () => 2;\n" };
const PYTHON = { path: "cart.py", text: "def total():\n    return 2\n" };
const RUBY = { path: "lib/cart.rb", text: "def total\n  2\nend\n" };

export const RUNNERS = [
  {
    name: "node:test",
    probe: "node --version",
    command: "node --test",
    source: JAVASCRIPT,
    // Node counts a file with no tests as one test that passed.
    files: (tests) =>
      tests.length > 0 && {
        "cart.test.mjs": `import assert from "node:assert";
import { test } from "node:test";
import { total } from "./cart.mjs";
${each(
  tests,
  ({ name, wants, isSkipped }) =>
    `test${isSkipped ? ".skip" : ""}("${name}", () => assert.equal(total(), ${wants}));\n`,
)}`,
      },
  },
  {
    name: "vitest",
    probe: "command -v vitest",
    command: "vitest run --globals",
    source: JAVASCRIPT,
    files: (tests) =>
      tests.length > 0 && {
        "cart.test.mjs": `import { total } from "./cart.mjs";
${each(
  tests,
  ({ name, wants, isSkipped }) =>
    `test${isSkipped ? ".skip" : ""}("${name}", () => expect(total()).toBe(${wants}));\n`,
)}`,
      },
  },
  {
    name: "pytest",
    probe: "pytest --version",
    command: "pytest",
    source: PYTHON,
    files: (tests) => ({
      "test_cart.py": `import pytest
from cart import total
${each(
  tests,
  ({ name, wants, isSkipped }) => `${isSkipped ? "@pytest.mark.skip" : ""}
def test_${name}():
    assert total() == ${wants}
`,
)}`,
    }),
  },
  {
    name: "unittest",
    probe: "python3 --version",
    command: "python3 -m unittest",
    source: PYTHON,
    files: (tests) => ({
      "test_cart.py": `import unittest
from cart import total
class CartTest(unittest.TestCase):
    """The cart's total."""
${each(
  tests,
  ({ name, wants, isSkipped }) => `    ${isSkipped ? '@unittest.skip("later")' : ""}
    def test_${name}(self):
        self.assertEqual(total(), ${wants})
`,
)}`,
    }),
  },
  {
    name: "cargo test",
    probe: "cargo --version",
    command: "cargo test",
    source: { path: "src/cart.rs", text: "pub fn total() -> u32 {\n    2\n}\n" },
    files: (tests) => ({
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": `pub mod cart;
${each(
  tests,
  ({ name, wants, isSkipped }) => `#[test] ${isSkipped ? "#[ignore]" : ""}
fn ${name}() { assert_eq!(cart::total(), ${wants}); }
`,
)}`,
    }),
  },
  {
    name: "go test",
    probe: "go version",
    // Without -v it prints no counts.
    command: "go test -v ./...",
    source: { path: "cart.go", text: "package shop\n\nfunc Total() int {\n\treturn 2\n}\n" },
    files: (tests) => ({
      "go.mod": "module example.com/shop\n\ngo 1.18\n",
      "cart_test.go": `package shop
${tests.length > 0 ? 'import "testing"' : ""}
${each(
  tests,
  ({ name, wants, isSkipped }) => `func Test_${name}(t *testing.T) {
  ${isSkipped ? 't.Skip("later")' : ""}
  if Total() != ${wants} { t.Errorf("got %d, want ${wants}", Total()) }
}
`,
)}`,
    }),
  },
  {
    name: "rspec",
    probe: "rspec --version",
    command: "rspec",
    source: RUBY,
    files: (tests) => ({
      "spec/cart_spec.rb": `require "cart"
RSpec.describe "the cart" do
${each(
  tests,
  ({ name, wants, isSkipped }) =>
    `  ${isSkipped ? "xit" : "it"}("${name}") { expect(total).to eq(${wants}) }\n`,
)}end
`,
    }),
  },
  {
    name: "minitest",
    probe: `ruby -e 'require "minitest"'`,
    command: "ruby -Ilib test/cart_test.rb",
    source: RUBY,
    files: (tests) => ({
      "test/cart_test.rb": `require "minitest/autorun"
require "cart"
class CartTest < Minitest::Test
${each(
  tests,
  ({ name, wants, isSkipped }) => `  def test_${name}
    ${isSkipped ? "skip" : ""}
    assert_equal ${wants}, total
  end
`,
)}end
`,
    }),
  },
  {
    name: "phpunit",
    probe: "phpunit --version",
    command: "phpunit tests",
    source: { path: "cart.php", text: "<?php\nfunction total() {\n  return 2;\n}\n" },
    files: (tests) => ({
      "tests/.keep": "",
      ...(tests.length > 0 && {
        "tests/CartTest.php": `<?php
require "cart.php";
class CartTest extends PHPUnit\\Framework\\TestCase {
${each(
  tests,
  ({ name, wants, isSkipped }) => `  public function test_${name}(): void {
    ${isSkipped ? '$this->markTestSkipped("later");' : ""}
    $this->assertSame(${wants}, total());
  }
`,
)}}
`,
      }),
    }),
  },
  {
    name: "prove",
    probe: "prove --version",
    // Without -v it does not show what was skipped.
    command: "prove -lv",
    source: { path: "lib/Cart.pm", text: "package Cart;\nsub total { return 2; }\n1;\n" },
    files: (tests) => ({
      "t/.keep": "",
      ...(tests.length > 0 && {
        "t/cart.t": `use Test::More;
use Cart;
${each(
  tests,
  ({ name, wants, isSkipped }) =>
    `SKIP: { ${isSkipped ? 'skip "later", 1;' : ""} is(Cart::total(), ${wants}, "${name}"); }\n`,
)}done_testing;
`,
      }),
    }),
  },
  {
    name: "bats",
    probe: "bats --version",
    command: "bats test",
    source: { path: "cart.sh", text: "echo 2\n" },
    files: (tests) => ({
      "test/cart.bats": each(
        tests,
        ({ name, wants, isSkipped }) => `@test "${name}" {
  ${isSkipped ? "skip" : ""}
  [ "$(sh cart.sh)" = ${wants} ]
}
`,
      ),
    }),
  },
];
