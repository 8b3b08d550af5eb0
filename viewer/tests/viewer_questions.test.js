// The heap over time, and the way from a slow call to those that it waited for.
import assert from "node:assert/strict";
import { browserTest, report } from "./harness.js";
import { HEAP, recordProgram } from "./programs.js";
import { assertEqualsReport, chooseFromMenu, dragRange, openViewer } from "./viewer.js";

browserTest(
  "the heap's graph has the report's peak, and a drag over it shows what was left behind",
  async (open) => {
    const file = recordProgram("heap", HEAP, "--heap", "--heap-interval", "1");
    const page = await openViewer(open, ["view", file], "view=functions");
    const peak = page.getByRole("button", { name: /^Peak/ });
    const mebibytes = report(file, "--metric", "peak-bytes").total / 2 ** 20;
    assert.match(await peak.textContent(), new RegExp(`^Peak: ${mebibytes.toFixed(2)} MiB at`));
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
