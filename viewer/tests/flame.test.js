// The script of `cairn flame`: zoom, search and details.
import assert from "node:assert/strict";
import { browserTest, cairn, scratch } from "./harness.js";

const SHARES = "main;parse;read 250\nmain;parse;lex;parse 500\nmain;parse 50\nmain;emit;write 200\n";

function picture(stacks, ...options) {
  return scratch("flame.svg", cairn("flame", scratch("stacks.folded", stacks), ...options));
}

const frame = (page, name) => page.locator(".frame", { hasText: new RegExp(`^${name} \\(`) }).first();
const widthOf = async (page, name) => Math.round(await frame(page, name).locator("rect").getAttribute("width"));
const text = (page, id) => page.locator(`#${id}`).textContent();

browserTest("a click zooms, and the button and Escape undo it", async (open) => {
  const page = await open(picture(SHARES));
  await frame(page, "parse").click();
  assert.deepEqual([await widthOf(page, "parse"), await widthOf(page, "read")], [1180, 369]);
  assert.equal(await frame(page, "emit").isVisible(), false);
  assert.equal(await frame(page, "main").isVisible(), true);
  await page.locator("#reset").click();
  assert.deepEqual([await widthOf(page, "parse"), await widthOf(page, "emit")], [944, 236]);
  await frame(page, "write").click();
  assert.equal(await widthOf(page, "emit"), 1180);
  await page.keyboard.press("Escape");
  assert.equal(await widthOf(page, "emit"), 236);
});

browserTest("zooming an icicle names boxes that were too narrow", async (open) => {
  const page = await open(picture("a;wide 990\na;narrow;x<y>&z 10\n", "--icicle"));
  assert.equal(await frame(page, "x<y>&z").locator("text").count(), 0);
  await frame(page, "narrow").click();
  assert.equal(await frame(page, "x<y>&z").locator("text").textContent(), "x<y>&z");
  assert.equal(await frame(page, "wide").isVisible(), false);
});

browserTest("pointing shows the figures", async (open) => {
  const page = await open(picture(SHARES));
  await frame(page, "parse").hover();
  assert.equal(await text(page, "details"), "parse (800 samples, 80.00%) · self: 50 samples, 5.00%");
});

browserTest("a search gives its share, counting recursion once", async (open) => {
  const page = await open(picture(SHARES));
  await page.keyboard.press("/");
  await page.keyboard.type("parse");
  assert.equal(await text(page, "matched"), "Matched: 80.00%");
  assert.equal(await page.locator(".match").count(), 2);
  for (const [pattern, share] of [["^(read|write)$", "45.00"], ["l", "50.00"], ["Parse", "0.00"], ["(", "0.00"]]) {
    await page.locator("#search").fill(pattern);
    assert.equal(await text(page, "matched"), `Matched: ${share}%`, pattern);
  }
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".match").count(), 0);
});

browserTest("a search in the link says when narrow boxes are missing from its share", async (open) => {
  const page = await open(`file://${picture("a;f 50\nb 49\nb;f 1\n", "--min-width", "20")}?s=f`);
  assert.equal(await text(page, "matched"), "Matched: at least 50.00%");
});

browserTest("a deep graph opens at its root with the search in sight", async (open) => {
  const page = await open(picture(`main${";descend".repeat(2500)} 1\n`));
  await page.waitForFunction(() => document.getElementById("header").hasAttribute("transform"));
  for (const part of [frame(page, "main"), page.locator("#search")]) {
    const { y } = await part.boundingBox();
    assert.ok(y >= 0 && y < page.viewportSize().height);
  }
});

browserTest("with scripts off it is a labelled image without dead controls", async (open) => {
  const page = await open(picture(SHARES), { javaScriptEnabled: false });
  assert.equal(await frame(page, "emit").locator("text").isVisible(), true);
  assert.equal(await page.locator("#search").count(), 0);
});
