// The heap over time, and the way from a slow call to those that it waited for.
import assert from "node:assert/strict";
import { violations } from "./axe.js";
import { browserTest, report } from "./harness.js";
import { HEAP, SERVICE, recordProgram } from "./programs.js";
import { assertEqualsReport, chooseFromMenu, dragRange, keys, openViewer, textOf } from "./viewer.js";

browserTest(
  "the heap's graph has the report's peak, and a drag over it shows what was left behind",
  async (open) => {
    const file = recordProgram("heap", HEAP, "--heap", "--heap-interval", "1");
    const page = await openViewer(open, ["view", file], "view=functions");
    const peak = page.getByRole("button", { name: /^Peak/ });
    const mebibytes = report(file, "--metric", "peak-bytes").total / 2 ** 20;
    assert.match(await peak.textContent(), new RegExp(`^Peak: ${mebibytes.toFixed(2)} MiB at`));
    assert.deepEqual(await violations(page), []);
    await peak.click();
    await assertEqualsReport(page, [file, "--metric", "peak-bytes"]);
    await assertEqualsReport(page, [
      file,
      "--metric",
      "live-bytes",
      "--time",
      await dragRange(page, 0.001, 0.995, ".heap .ruler"),
    ]);

    await chooseFromMenu(page, "main", "Focus on stacks with this function");
    await peak.click();
    const range = await page.evaluate(() => new URLSearchParams(location.hash.slice(1)).get("range"));
    const words = [file, "--metric", "live-bytes", "--focus", "^main$", "--time", `..${range.split("_")[1]}ns`];
    assert.equal(report(...words).total, 5 * 100000 + (8 << 20));
    await assertEqualsReport(page, words);
  },
  { needsRoot: true },
);

browserTest(
  "a slow call leads to its breakdown, and its wait to the waker",
  async (open) => {
    const file = recordProgram("service", SERVICE, "--off-cpu", "--calls", "^(handle|ask)$");
    const page = await openViewer(open, ["view", file, "--metric", "time"], "view=functions");
    await assertEqualsReport(page, [file, "--metric", "time"]);
    await page.evaluate(() => {
      window.arrows = 0;
      CanvasRenderingContext2D.prototype.arc = () => window.arrows++;
    });
    await chooseFromMenu(page, "handle", "Go to longest call");
    const breakdown = await textOf(page, ".breakdown");
    assert.match(breakdown, /Waited.*?\sm?s\s+ask \[blocked\]/s);
    assert.match(breakdown, /Woken by.*?\sm?s\s+answer in backend/s);
    assert.deepEqual(await violations(page), []);

    await page.getByRole("button", { name: "Go to waker" }).first().click();
    assert.match(await textOf(page, ".breakdown"), /of backend.*answer \[blocked\].*Woken by.*\[timer\]/s);
    assert.ok((await page.evaluate(() => window.arrows)) > 0);

    await keys(page, "3");
    await chooseFromMenu(page, "ask", "Show who woke it");
    await keys(page, "3");
    assert.ok(await page.locator("main .name").getByText("answer", { exact: true }).first().isVisible());
    assert.equal(await page.locator("main .name").getByText("[timer]").count(), 0);
  },
  { needsRoot: true },
);
