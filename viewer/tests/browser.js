// The browser and Cairn, for the tests, the benchmark and the screenshot.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import playwright from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CAIRN = path.resolve(ROOT, process.env.CAIRN_BUILD ?? "build", "cairn");
export const SPEEDSCOPE = pathToFileURL(`${ROOT}viewer/node_modules/speedscope/dist/release/index.html`).href;
export const BROWSER = process.env.CAIRN_BROWSER ?? "chromium";
export const BROWSER_PATH = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, BROWSER))
  .find(existsSync);

/** Runs Cairn and gives its standard output. Throws if it fails. */
export function cairn(...words) {
  return execFileSync(CAIRN, words, { encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "pipe"] });
}

/** The flags are Chromium's. An unpatched Firefox is driven through WebDriver BiDi, so it needs no driver. */
export function launch(...extraFlags) {
  const executablePath = BROWSER_PATH;
  if (BROWSER.startsWith("firefox"))
    return playwright._bidiFirefox.launch({ executablePath, firefoxUserPrefs: { "network.dns.disabled": true } });
  const quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return playwright.chromium.launch({ executablePath, args: [...quiet, ...extraFlags] });
}
