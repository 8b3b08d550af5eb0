// The script of `cairn flame`: zoom, search and details.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTest, cairn, scratch } from "./harness.js";

const SHARES = "main;parse;read 250\nmain;parse;lex;parse 500\nmain;parse 50\nmain;emit;write 200\n";

function picture(stacks, ...options) {
  return scratch("flame.svg", cairn("flame", scratch("stacks.folded", stacks), ...options));
}

/** The script is ready once it has unpacked the picture's data. */
function flameTest(name, body) {
  browserTest(name, (open) =>
    body(async (target) => {
      const page = await open(target);
      await page.waitForSelector("svg.live");
      return page;
    }),
  );
}

const frame = (page, name) => page.locator(".frame", { hasText: new RegExp(`^${name} \\(`) }).first();
const widthOf = async (page, name) => Math.round(await frame(page, name).locator("rect").getAttribute("width"));
const text = (page, id) => page.locator(`#${id}`).textContent();

flameTest("a click zooms, and the button and Escape undo it", async (open) => {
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

flameTest("zooming an icicle names boxes that were too narrow", async (open) => {
  const page = await open(picture("a;wide 990\na;narrow;x<y>&z 10\n", "--icicle"));
  assert.equal(await frame(page, "x<y>&z").locator("text").count(), 0);
  await frame(page, "narrow").click();
  assert.equal(await frame(page, "x<y>&z").locator("text").textContent(), "x<y>&z");
  assert.equal(await frame(page, "wide").isVisible(), false);
});

flameTest("pointing shows the figures", async (open) => {
  const page = await open(picture(SHARES));
  await frame(page, "parse").hover();
  assert.equal(await text(page, "details"), "parse (800 samples, 80.00%) · self: 50 samples, 5.00%");
});

flameTest("a search gives its share, counting recursion once", async (open) => {
  const page = await open(picture(SHARES));
  await page.keyboard.press("/");
  await page.keyboard.type("parse");
  assert.equal(await text(page, "matched"), "Matched: 80.00%");
  assert.equal(await page.locator(".match").count(), 2);
  for (const [pattern, share] of [["^(read|write)$", "45.00"], ["l", "50.00"], ["Parse", "0.00"], ["(", "0.00"], ["le(", "0.00"]]) {
    await page.locator("#search").fill(pattern);
    assert.equal(await text(page, "matched"), `Matched: ${share}%`, pattern);
  }
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".match").count(), 0);
});

flameTest("a search in the link says when narrow boxes are missing from its share", async (open) => {
  const page = await open(`file://${picture("a;f 50\nb 49\nb;f 1\n", "--min-width", "20")}?s=f`);
  assert.equal(await text(page, "matched"), "Matched: at least 50.00%");
});

flameTest("a deep graph is squeezed, and shows all its rows on request, from the root", async (open) => {
  const page = await open(picture(`main${";descend".repeat(2500)} 1\n`));
  assert.ok((await page.locator(".frame").count()) < 70);
  await page.locator("#expand").click();
  assert.equal(await page.locator(".frame").count(), 2502);
  for (const part of [frame(page, "main"), page.locator("#search")]) {
    const { y } = await part.boundingBox();
    assert.ok(y >= 0 && y < page.viewportSize().height);
  }
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("svg").getAttribute("height"), "1200");
});

for (const options of [[], ["--inverted"], ["--order", "time"]]) {
  flameTest(`a box too narrow for the image is there on zooming ${options.join(" ")}`, async (open) => {
    const many = Array.from({ length: 20000 }, (_, i) => `main;group${i % 100};Item${i}::operator() ${1 + (i % 3)}\n`);
    const page = await open(picture(`${many.join("")}main 1000000\n`, ...options));
    assert.equal(await frame(page, "Item4244::operator\\(\\)").count(), 0);
    await page.locator("#search").fill("Item4244::operator(");
    assert.equal(await text(page, "matched"), "Matched: 0.00%");
    assert.notEqual(await page.locator("#narrow-matches").getAttribute("d"), "");
    await page.keyboard.press("Enter");
    assert.equal(await widthOf(page, "Item4244::operator\\(\\)"), 1180);
    assert.equal(await frame(page, "group44").count(), 1);
    assert.match(await text(page, "details"), /^Item4244::operator\(\) \(3 samples, 0.00%\)/);
  });
}

flameTest("a zoomed flame chart keeps the gaps between calls", async (open) => {
  const page = await open(picture("a;b 1\na 2\na;c 1\nz 4\n", "--order", "time"));
  await frame(page, "a").click();
  assert.equal(await frame(page, "c").locator("rect").getAttribute("x"), "895");
});

flameTest("a click on a squeezed row zooms too", async (open) => {
  const tower = Array.from({ length: 200 }, (_, i) => `f${i}`).join(";");
  const page = await open(picture(`left;${tower} 1\nright 1\n`, "--max-height", "800"));
  const { x, y, width, height } = await page.locator("#outline").boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  assert.equal(await widthOf(page, "f199"), 1180);
});

browserTest("without its script it is a labelled image without dead controls", async (open) => {
  const text = readFileSync(picture(SHARES), "utf8").replace(/<script[^]*?<\/script>/g, "");
  const page = await open(scratch("plain.svg", text));
  assert.equal(await frame(page, "emit").locator("text").isVisible(), true);
  assert.equal(await page.locator("#search").count(), 0);
});
