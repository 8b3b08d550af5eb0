// What every browser test needs: skipping, scratch files, and pages that must stay quiet.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { BROWSER, BROWSER_PATH, ROOT, cairn, launch } from "./browser.js";

export { ROOT, SPEEDSCOPE, cairn } from "./browser.js";

const CORPUS = path.resolve(ROOT, "../shared/corpus");
const scratchFolder = mkdtempSync(path.join(tmpdir(), "cairn-test-"));
const VIEWPORT = { width: 1400, height: 900 };
let browser;
let sharedPage;

after(async () => {
  await browser?.close();
  rmSync(scratchFolder, { recursive: true });
});

export const corpus = (relative) => path.join(CORPUS, relative);
export const report = (...words) => JSON.parse(cairn("report", "--format", "json", ...words));

/** A path in a folder that is removed after the tests. Writes `content` there, if given. */
export function scratch(name, content) {
  const file = path.join(scratchFolder, name);
  if (content !== undefined) writeFileSync(file, content);
  return file;
}

/** Adds to `faults` each error that the page logs or throws, and each request for anything but itself. */
function watch(page, faults) {
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`request for ${request.url()}`));
}

/** A new page takes longer to start than most tests take to run, so those without options share one. */
async function blankPage(options) {
  const make = () => browser.newPage({ viewport: VIEWPORT, ...options });
  if (options) return make();
  sharedPage ??= await make();
  for (const event of ["pageerror", "console", "request"]) sharedPage.removeAllListeners(event);
  await sharedPage.setViewportSize(VIEWPORT);
  return sharedPage;
}

/**
 * A test whose body gets `open(pathOrUrl, contextOptions)`, which gives a Playwright page. Without options,
 * it replaces the page opened before. The test fails if a page logs an error or makes a request, unless
 * `foreign` says that the page is not ours.
 * Without the browser, or what else it needs, it is skipped; in CI, where nothing may be, it fails.
 */
export function browserTest(name, body, { needsCorpus = false, needsRoot = false, foreign = false } = {}) {
  const lacks = {
    [BROWSER]: !BROWSER_PATH,
    "../shared/corpus": needsCorpus && !existsSync(CORPUS),
    root: needsRoot && process.getuid() !== 0,
  };
  const missing = Object.keys(lacks).find((need) => lacks[need]);
  test(name, { skip: missing && process.env.CI !== "true" ? `needs ${missing}` : false }, async () => {
    assert.ok(!missing, `needs ${missing}`);
    browser ??= await launch();
    const faults = [];
    const open = async (target, options) => {
      const page = await blankPage(options);
      if (!foreign) watch(page, faults);
      await page.goto(path.isAbsolute(target) ? pathToFileURL(target).href : target);
      return page;
    };
    try {
      await body(open);
    } finally {
      await Promise.all(browser.contexts().map((context) => context === sharedPage?.context() || context.close()));
      assert.deepEqual(faults, []);
    }
  });
}
