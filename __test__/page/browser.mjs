// The Chromium on PATH, for the page's tests, benchmark and screenshot. Free of vitest.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "chromium.exe"];

/** Undefined where there is none. */
export const browserPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export const NO_BROWSER = "chromium is not on PATH";

/** @returns {Promise<import("playwright-core").Browser>} */
export function launchBrowser() {
  if (!browserPath) throw new Error(NO_BROWSER);
  // Playwright already turns off the browser's background networking, updates and sync.
  return chromium.launch({
    executablePath: browserPath,
    args: ["--disable-gpu", "--disable-quic"],
  });
}
