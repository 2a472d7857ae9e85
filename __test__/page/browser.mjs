// The browser for the page's tests, benchmark and screenshot: the Chromium on PATH, or the Firefox
// that PI_DEBRIEF_TEST_FIREFOX gives the path of. Free of vitest.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "chromium.exe"];
const firefoxPath = process.env.PI_DEBRIEF_TEST_FIREFOX;

export const isFirefox = Boolean(firefoxPath);

/** Undefined where there is none. */
export const browserPath =
  firefoxPath ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const NO_BROWSER = "chromium is not on PATH";

/** @returns {Promise<import("playwright-core").Browser>} */
export function launchBrowser() {
  if (!browserPath) throw new Error(NO_BROWSER);
  // This channel drives a stock Firefox, over WebDriver BiDi.
  if (isFirefox) return firefox.launch({ channel: "moz-firefox", executablePath: browserPath });
  // Playwright already turns off the browser's background networking, updates and sync.
  return chromium.launch({
    executablePath: browserPath,
    args: ["--disable-gpu", "--disable-quic"],
  });
}
