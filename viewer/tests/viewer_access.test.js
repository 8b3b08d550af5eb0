// Many threads, the keyboard, small windows, and an automated check of accessibility.
import assert from "node:assert/strict";
import { violations } from "./axe.js";
import { browserTest, report, scratch } from "./harness.js";
import { fortyThreads, sampled, traced, withLines } from "./profiles.js";
import { crumbs, drawn, keys, openViewer, press, rowsOf, selectedRow, textOf } from "./viewer.js";

const threadNames = (page) => page.locator(".label .text").allTextContents();
const thread = (page, name) => page.locator(".label", { has: page.getByText(name, { exact: true }) });
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

/** In the page: whether each label in view has a painted strip beside it, which nothing clips. */
function stripsArePainted() {
  const list = document.querySelector(".threads").getBoundingClientRect();
  const canvas = document.querySelector(".plot canvas");
  const { left, top } = canvas.getBoundingClientRect();
  const bottoms = [...document.querySelectorAll(".label")].map((label) => label.getBoundingClientRect().bottom - 5);
  return bottoms
    .filter((y) => y > list.top && y < list.bottom)
    .map(
      (y) =>
        document.elementFromPoint(left + 200, y) === canvas &&
        canvas.getContext("2d").getImageData(200, y - top, 1, 1).data[3] > 0,
    );
}

browserTest("every thread has a strip and its whole id, in a list that grows, sorts and filters", async (open) => {
  const page = await openViewer(open, ["view", fortyThreads()]);
  assert.equal((await threadNames(page))[0], "io-pool-shard39");
  await page.locator(".threads").evaluate((list) => (list.scrollTop = list.scrollHeight));
  await thread(page, "worker0").waitFor();
  const painted = await page.evaluate(stripsArePainted);
  assert.ok(painted.length > 5 && painted.every(Boolean), String(painted));
  const { x, y } = await page.getByRole("separator").boundingBox();
  await page.mouse.move(x + 300, y + 4);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 500);
  await page.mouse.up();
  await drawn(page);
  assert.ok((await page.evaluate(stripsArePainted)).filter(Boolean).length > 30);
  const isCut = ({ scrollWidth, clientWidth }) => scrollWidth > clientWidth;
  assert.ok(!(await thread(page, "io-pool-shard20").evaluate(isCut)));
  assert.equal(await thread(page, "io-pool-shard20").locator(".ids").textContent(), "4000120");
  await page.getByLabel("Find threads").fill("worker1\\d");
  await press(page, "Threads are sorted by cost");
  assert.deepEqual(
    await threadNames(page),
    Array.from({ length: 10 }, (_, i) => `worker1${i}`),
  );
});

browserTest("several threads are chosen by their boxes, Ctrl, Shift, the keys or a search", async (open) => {
  const file = fortyThreads();
  const page = await openViewer(open, ["view", file], "threadRows=30");
  const assertChosen = async (pattern) =>
    assert.equal(parseInt(await textOf(page, ".summary")), report(file, "--thread", pattern).total);
  await thread(page, "io-pool-shard39").click({ modifiers: ["Control"] });
  await assertChosen("shard39");
  await thread(page, "io-pool-shard37").locator(".check").click();
  await thread(page, "io-pool-shard35").click({ modifiers: ["Shift"] });
  await keys(page, "ArrowDown ArrowDown Space");
  await assertChosen("shard3[35679]");
  await page.getByLabel("Find threads").fill("worker");
  await press(page, "Choose 20");
  await assertChosen("worker");
});

browserTest("Tab goes through the page, and the focus outlasts every redrawing", async (open) => {
  const page = await openViewer(open, ["view", fortyThreads()]);
  const stops = [];
  while (stops.at(-1) !== "Functions") {
    await keys(page, "Tab");
    stops.push(await focused(page));
    assert.ok(stops.length < 15, String(stops));
    assert.notEqual(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "none");
  }
  await keys(page, "Enter");
  assert.equal(await focused(page), "Functions");
  await page.getByRole("button", { name: "Total" }).focus();
  await keys(page, "Enter");
  assert.equal(await focused(page), "Total");
  await keys(page, "1");
  assert.match(await focused(page), /^Flame graph:/);
});

browserTest("the keys reach menus, callers, the timeline's boxes and a range of time", async (open) => {
  const file = sampled();
  const page = await openViewer(open, ["view", file]);
  await page.getByRole("application").focus();
  await keys(page, "ArrowDown ArrowDown");
  const name = (await crumbs(page))[2];
  await keys(page, "m ArrowDown ArrowDown ArrowDown Enter");
  assert.equal(await selectedRow(page), name);
  const [, second] = await rowsOf(page, "[aria-label=Callers]");
  await keys(page, "Tab Tab Tab Tab ArrowDown ArrowDown Enter");
  assert.equal(await textOf(page, ".card .heading").then((text) => text.replace("inlined", "")), second.name);
  await keys(page, "2 ArrowDown");
  assert.match(await textOf(page, ".tooltip"), /^main/);
  await page.getByLabel("End of the range").focus();
  await keys(page, "PageDown PageDown PageDown Tab");
  await page.waitForFunction(() => /range=0_62/.test(location.hash));
});

/** In the page: the elements that reach past its right edge. */
function beyondWindow() {
  const all = [...document.querySelectorAll("body *")];
  return all
    .filter((each) => Math.round(each.getBoundingClientRect().right) > innerWidth)
    .map(({ className }) => className);
}

browserTest("tables and charts stay readable in small windows", async (open) => {
  const file = fortyThreads();
  for (const words of [
    ["view", file],
    ["diff", file, file],
  ]) {
    const page = await openViewer(open, words);
    for (const [width, height] of [
      [900, 600],
      [1024, 768],
    ]) {
      await page.setViewportSize({ width, height });
      await keys(page, "1");
      assert.ok((await page.locator(".chart").boundingBox()).height >= 280);
      for (const key of "34") {
        await keys(page, key);
        await drawn(page);
        const name = page.locator("main .name", { hasText: "serve_one_client_connection" }).first();
        assert.ok(await name.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
        assert.deepEqual(await page.evaluate(beyondWindow), []);
      }
    }
  }
});

browserTest("axe finds no fault in any view, light or dark", async (open) => {
  const [before, after] = [scratch("before.folded", "a;b 5\na;c 9\n"), scratch("after.folded", "a;b 900\na;d 70\n")];
  const scenes = [
    [["view", sampled()], "threads=1&focus=walk&search=a", ["1", "2 ArrowDown", "3", "4 m", "Escape 6"]],
    [["view", traced()], "search=emit", ["3", "?"]],
    [["view", withLines(), "--embed-source"], "", ["5"]],
    [["diff", before, after], "", ["3"]],
  ];
  for (const [words, fragment, steps] of scenes) {
    for (const theme of ["light", "dark"]) {
      const page = await openViewer(open, words, `${fragment}&theme=${theme}`);
      await page.setViewportSize({ width: 1000, height: 500 });
      for (const step of steps) {
        await keys(page, step);
        await drawn(page);
        assert.deepEqual(await violations(page), [], `${words[0]} ${theme} ${step}`);
      }
    }
  }
});
