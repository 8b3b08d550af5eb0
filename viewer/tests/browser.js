// Chromium and Cairn, for the tests, the benchmark and the screenshot.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CAIRN = path.resolve(ROOT, process.env.CAIRN_BUILD ?? "build", "cairn");
export const SPEEDSCOPE = pathToFileURL(`${ROOT}viewer/node_modules/speedscope/dist/release/index.html`).href;
export const CHROMIUM = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, "chromium"))
  .find(existsSync);

/** Runs Cairn and gives its standard output. Throws if it fails. */
export function cairn(...words) {
  return execFileSync(CAIRN, words, { encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "pipe"] });
}

export function launch(...extraFlags) {
  const quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath: CHROMIUM, args: [...quiet, ...extraFlags] });
}
