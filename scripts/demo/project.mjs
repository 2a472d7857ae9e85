// The demo's project. Its bug: VAT is rounded for each line, where the billing rules round once for
// each invoice.

/** File contents by path. */
export const PROJECT = {
  "package.json": `{
  "name": "invoices",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test --test-reporter=spec" }
}
`,
  "docs/billing.md": `# Billing rules

- Amounts are whole cents.
- VAT is computed once, on the invoice's net sum, and rounded half up.
- The total must equal what the payment provider charges.
`,
  "src/money.js": `export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}
`,
  "src/invoice.js": `import { percentOf } from "./money.js";

export function total(lines, vatPercent) {
  const net = lines.reduce((sum, line) => sum + line.cents, 0);
  const vat = lines.reduce((sum, line) => sum + percentOf(line.cents, vatPercent), 0);
  return net + vat;
}
`,
  "test/invoice.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/invoice.js";

test("one line", () => {
  assert.equal(total([{ cents: 1999 }], 19), 2379);
});

test("INV-1042 matches the payment provider", () => {
  const cents = total([{ cents: 1999 }, { cents: 1999 }, { cents: 499 }], 19);
  assert.equal(cents, 5351, \`INV-1042 totals \${cents} cents, expected 5351\`);
});
`,
};
