// Each of the viewer's views, worked with the pointer and the keys, and on awkward profiles.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTest, corpus, report, scratch } from "./harness.js";
import {
  back,
  crumbs,
  drawn,
  followLink,
  openFolded,
  openViewer,
  pointAt,
  press,
  rowsOf,
  textOf,
  tooltipAt,
  watchLabels,
} from "./viewer.js";

const SHARES = "a;b;c 50\na;b;d 30\na;e;c 15\na;e 5\n";

browserTest("the flame graph zooms, and Back and links follow", async (open) => {
  const page = await openFolded(open, SHARES);
  assert.equal(await tooltipAt(page, 0.9, 2), "e Total 20 samples 20.0% of all Self 5 samples 5.0% of all");
  await page.mouse.click(...(await pointAt(page, 0.1, 2)));
  assert.deepEqual(await crumbs(page), ["all", "a", "b"]);
  assert.match(await tooltipAt(page, 0.9, 3), /^d Total 30 /);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await crumbs(page), ["all", "a", "e"]);
  await back(page);
  await followLink(page);
  assert.deepEqual(await crumbs(page), ["all", "a", "b"]);
  await press(page, "all");
  await page.mouse.move(...(await pointAt(page, 0.01, 1)));
  await page.mouse.wheel(0, -500);
  await drawn(page);
  assert.match(await tooltipAt(page, 0.9, 3), /^c Total 50 /);
  await page.keyboard.press("0");
  await press(page, "Callers");
  assert.match(await tooltipAt(page, 0.6, 1), /^c Total 65 /);
  assert.match(await tooltipAt(page, 0.6, 2), /^e Total 15 /);
});

browserTest("search gives the matched share; help and themes work", async (open) => {
  const page = await openFolded(open, SHARES, "metric=9&view=none&selected=-1&threads=7&zoom=x");
  await page.keyboard.press("/");
  await page.keyboard.type("^(b|c");
  assert.equal(await textOf(page, ".matched"), "0.0% matched");
  await page.keyboard.type(")$");
  assert.equal(await textOf(page, ".matched"), "95.0% matched");
  await page.keyboard.press("Escape");
  await press(page, "Dark");
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(22, 24, 29)");
  await page.keyboard.press("?");
  assert.ok(await page.getByText("Keys and gestures").isVisible());
});

browserTest("the table has callers and callees, and the tree both kinds of share", async (open) => {
  const page = await openFolded(open, SHARES, "view=functions");
  const column = async (index, table) =>
    (await rowsOf(page, table)).map(({ name, cells }) => `${name} ${cells[index]}`);
  assert.deepEqual(await column(0, ".side .table"), ["b 50", "e 15"]);
  await press(page, "Total");
  assert.deepEqual(await column(2), ["a 100", "b 80", "c 65", "d 30", "e 20"]);
  await page.locator(".name").getByText("b", { exact: true }).first().click();
  assert.deepEqual(await column(0, ".side .table:last-child"), ["c 50", "d 30"]);
  await page.keyboard.press("4");
  assert.deepEqual(await column(1), ["all 100.0%", "a 100.0%", "b 80.0%", "c 50.0%", "d 30.0%", "e 20.0%", "c 15.0%"]);
  await press(page, "% of parent");
  await page.locator(".name").getByText("e", { exact: true }).click();
  assert.deepEqual((await column(1)).slice(3), ["c 62.5%", "d 37.5%", "e 20.0%"]);
});

browserTest("source is embedded only on request, with the cost of each line", async (open) => {
  const source = scratch("hot.c", "int main(void)\n{\n\tspin(); /* </script> private */\n}\n");
  const profile = scratch("callgrind.out", `# callgrind format\nevents: Ir\nfl=${source}\nfn=main\n3 75\n4 25\n`);
  const plain = await openViewer(open, ["view", profile], "view=source");
  assert.doesNotMatch(readFileSync(new URL(plain.url()), "utf8"), /private \*/);
  assert.match(await textOf(plain, ".bar"), /--embed-source/);
  const page = await openViewer(open, ["view", profile, "--embed-source"], "view=source");
  const lines = await rowsOf(page, ".source .view .table");
  assert.deepEqual(lines[2].cells, ["75", "75.0%", "75", "75.0%", "3", "\tspin(); /* </script> private */"]);
});

browserTest("estimated paths, cut call chains and lost samples get a notice", async (open) => {
  const graph = scratch(
    "callgrind.out",
    "# callgrind format\nevents: Ir\nfn=main\n1 5\ncfn=f\ncalls=1 2\n1 7\nfn=f\n2 7\n",
  );
  assert.match(await textOf(await openViewer(open, ["view", graph]), ".notices"), /estimate/);
  const sample = `app 1 1.0: 1 cycles:\n${"\t1000 f+0x1 (/bin/app)\n".repeat(127)}\n`;
  const script = scratch("lost.txt", `${sample}app 1 2.0: PERF_RECORD_LOST lost 42\n${sample}`);
  const notices = await textOf(await openViewer(open, ["view", script]), ".notices");
  assert.match(notices, /2 of 2 call chains stop/);
  assert.match(notices, /samples lost: 42/);
});

browserTest("recursion counts once, and huge counts keep their shares", async (open) => {
  const page = await openFolded(
    open,
    "f;g;f;f 6900000000000000000\nf;h 2300000000000000000\n",
    "view=functions&sort=total",
  );
  assert.deepEqual(
    (await rowsOf(page)).map(({ name, cells }) => [name, cells[3]]),
    [
      ["f", "100.0%"],
      ["g", "75.0%"],
      ["h", "25.0%"],
    ],
  );
});

browserTest("names stay text, and long labels are cut between characters", async (open) => {
  const markup = "</script><!--<img src=x>&amp";
  const text = Buffer.concat([
    Buffer.from(`${markup} 5\nbad\x1b[31m`),
    Buffer.from([0xff]),
    Buffer.from(` 3\n${"😀".repeat(300)} 2\n`),
  ]);
  const page = await openViewer(open, ["view", scratch("odd.folded", text), "--title", "</title><b>&"]);
  assert.equal(await page.title(), "</title><b>& - Cairn");
  const labels = await watchLabels(page);
  await press(page, "By name");
  assert.ok((await labels()).some((label) => /^(😀)+…$/u.test(label)));
  await press(page, "Functions");
  const names = await page.locator(".functions > .table .name").evaluateAll((all) => all.map(({ title }) => title));
  assert.deepEqual(names.slice(0, 2), [markup, "bad\\x1b[31m\\xff"]);
  assert.equal(await page.locator("img, b, a, [src], [href]:not([href^='data:'])").count(), 0);
});

browserTest("a stack of 5000 frames is drawn to its end", async (open) => {
  const page = await openFolded(open, `${Array.from({ length: 5000 }, (_, i) => `f${i}`).join(";")} 1\n`);
  for (const view of ["Flame graph", "Timeline"]) {
    await press(page, view);
    const height = await page
      .locator(".chart")
      .evaluate((chart) => ((chart.scrollTop = chart.scrollHeight), chart.clientHeight));
    assert.match(await tooltipAt(page, 0.5, height / 20 - (view === "Timeline" ? 1.5 : 2)), /^f4999 /);
    const opacity = await page
      .locator(".chart canvas")
      .evaluate((canvas) => canvas.getContext("2d").getImageData(600, 100, 1, 2).data);
    assert.ok(opacity[3] || opacity[7]);
  }
});

browserTest("a profile with nothing left shows every view", async (open) => {
  const page = await openFolded(open, SHARES, "ignore=a");
  for (const key of ["2", "3", "4", "5", "1"])
    for (const each of [key, "ArrowDown", "+"]) await page.keyboard.press(each);
  assert.equal(await textOf(page, ".summary"), "0 samples");
});

browserTest(
  "truncated stacks get a notice",
  async (open) => {
    const file = corpus("perf-data/simpleperf-aarch64.perf.data");
    const page = await openViewer(open, ["view", file]);
    assert.ok((await textOf(page, ".notices")).includes(`stacks truncated: ${report(file).truncated} (`));
    assert.match(await textOf(page, ".legend"), /truncated/);
  },
  { needsCorpus: true },
);
