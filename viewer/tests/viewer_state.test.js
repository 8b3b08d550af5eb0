// What the reader has chosen outlasts filters, Back and links; and the ways from one view to another.
import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { browserTest, scratch } from "./harness.js";
import { scriptSample, traced, withLines } from "./profiles.js";
import {
  back,
  chooseFromMenu,
  crumbs,
  drawn,
  followLink,
  keys,
  openFolded,
  openViewer,
  pointAt,
  press,
  rowsOf,
  selectedRow,
  textOf,
  tooltipAt,
  watchLabels,
} from "./viewer.js";

const SHARES = "a;b;c 50\na;b;d 30\na;e;c 15\na;e 5\n";
const names = async (page) => (await rowsOf(page)).map(({ name }) => name);

async function chooseAt(page, fraction, row, item) {
  await page.mouse.click(...(await pointAt(page, fraction, row)), { button: "right" });
  await press(page, item);
}

browserTest("the wheel's zoom is in a link, and Back undoes it", async (open) => {
  const page = await openFolded(open, SHARES);
  await page.mouse.move(...(await pointAt(page, 0.01, 1)));
  await page.mouse.wheel(0, -500);
  await page.waitForFunction(() => location.hash.includes("part="));
  await back(page);
  assert.match(await tooltipAt(page, 0.9, 3), /^c Total 15 /);
  await page.mouse.move(...(await pointAt(page, 0.01, 1)));
  await page.mouse.wheel(0, -500);
  await page.waitForFunction(() => location.hash.includes("part="));
  await followLink(page);
  assert.match(await tooltipAt(page, 0.9, 3), /^c Total 50 /);
});

browserTest("Back undoes a whole search", async (open) => {
  const page = await openFolded(open, SHARES, "view=functions");
  await keys(page, "/ b | e");
  assert.deepEqual(await names(page), ["e", "b"]);
  await back(page);
  assert.equal((await names(page)).length, 5);
  assert.equal(await page.getByLabel("Search").inputValue(), "");
});

browserTest("a second focus narrows the first", async (open) => {
  const page = await openFolded(open, SHARES, "view=functions");
  await chooseFromMenu(page, "c", "Focus on stacks with this function");
  await chooseFromMenu(page, "e", "Focus on stacks with this function");
  assert.equal(await textOf(page, ".summary"), "15 samples");
});

browserTest("filters keep the zoom and the selection", async (open) => {
  const page = await openFolded(open, "a;b;c;x 50\na;b;c;y 20\na;b;d 30\na;e;c 15\n");
  await page.mouse.click(...(await pointAt(page, 0.1, 3)));
  await chooseAt(page, 0.9, 4, "Ignore stacks with this function");
  assert.deepEqual(await crumbs(page), ["all", "a", "b", "c"]);
  await chooseAt(page, 0.5, 2, "Hide this function");
  assert.deepEqual(await crumbs(page), ["all", "a", "c"]);
  await keys(page, "ArrowDown");
  await page.locator(".chip", { hasText: "hide b" }).click();
  assert.deepEqual(await crumbs(page), ["all", "a", "b", "c", "x"]);
  await keys(page, "4 ArrowDown ArrowDown ArrowDown ArrowLeft");
  await chooseFromMenu(page, "d", "Ignore stacks with this function");
  assert.equal(await selectedRow(page), "c");
  assert.ok(!(await names(page)).includes("x"));
});

browserTest("callers and callees are those of the function asked for, whatever the search", async (open) => {
  const page = await openFolded(open, SHARES, "search=d");
  await chooseAt(page, 0.9, 2, "Show callers and callees");
  assert.equal(await textOf(page, ".card .heading"), "e");
});

browserTest("the source view says when a function has no lines, and finds the hottest of all", async (open) => {
  const page = await openViewer(open, ["view", withLines(), "--embed-source"], "view=functions");
  await chooseFromMenu(page, "bare", "Show source");
  assert.equal(await textOf(page, ".bar"), "There are no lines for bare.");
  assert.deepEqual(await rowsOf(page, "[aria-label=Lines]"), []);
  await press(page, "Go to hottest line");
  assert.match(await textOf(page, ".bar"), /sharp\.c$/);
  assert.match(await textOf(page, "[aria-label=Lines] .selected"), /^50\s.*\s150\s+int x;$/s);
});

browserTest("the source view warns of a file that has changed", async (open) => {
  const file = withLines();
  utimesSync(file, 1e9, 1e9);
  const page = await openViewer(open, ["view", file, "--embed-source"], "view=source");
  assert.match(await textOf(page, ".caution"), /sharp\.c has changed since the recording/);
});

browserTest("going to the longest call works again after scrolling away", async (open) => {
  const page = await openViewer(open, ["view", traced()], "view=functions&search=emit");
  await page.setViewportSize({ width: 1200, height: 450 });
  const top = async () => (await drawn(page), page.locator(".chart").evaluate((chart) => chart.scrollTop));
  await press(page, "Go to longest call");
  const there = await top();
  await keys(page, there ? "PageUp" : "PageDown");
  assert.notEqual(await top(), there);
  await press(page, "Go to longest call");
  assert.equal(await top(), there);
});

browserTest("a function's callers and callees make flame graphs that start at it", async (open) => {
  const page = await openFolded(open, "a;b;c;x 50\na;b;d 30\na;e;c;c;x 10\na;e;c 5\n");
  await chooseAt(page, 0.1, 3, "Graph its callers");
  assert.match(await tooltipAt(page, 0.5, 0), /^c Total 65 .* Self 5 /);
  assert.match(await tooltipAt(page, 0.5, 1), /^b Total 50 /);
  assert.match(await tooltipAt(page, 0.9, 1), /^e Total 15 /);
  await press(page, "Callees");
  assert.match(await tooltipAt(page, 0.5, 1), /^x Total 50 /);
  assert.match(await tooltipAt(page, 0.85, 2), /^x Total 10 /);
  await page.locator(".chip").click();
  assert.match(await tooltipAt(page, 0.5, 0), /^all Total 95 /);
});

browserTest("a search opens the call tree at its matches, and Enter steps through them", async (open) => {
  const page = await openFolded(open, "a;big 1000\na;b;c;rare_one 2\na;e;rare_two 1\n", "view=tree");
  await keys(page, "/ r a r e");
  assert.deepEqual(await names(page), ["all", "a", "b", "c", "rare_one", "e", "rare_two"]);
  assert.equal(await selectedRow(page), "rare_one");
  await keys(page, "Enter Escape");
  assert.equal(await selectedRow(page), "rare_two");
  assert.ok((await names(page)).includes("big"));
});

browserTest("a box that takes in narrow interruptions gives its whole length", async (open) => {
  let time = 1;
  const sample = (nanoseconds, leaf) =>
    scriptSample("app 1", (time += nanoseconds / 1e9), `${nanoseconds} cpu-clock`, ["main", leaf]);
  const parts = Array.from({ length: 50 }, () => sample(2000, "work") + sample(10000000, "nap"));
  const page = await openViewer(open, ["view", scratch("naps.txt", parts.join(""))], "view=timeline");
  assert.match(await tooltipAt(page, 0.1, 3.3), /^nap .*Duration ≈ 500 ms .*Total 500 ms in 50 parts/);
});

browserTest("the axis starts at zero, also where a thread seldom runs", async (open) => {
  const busy = Array.from({ length: 100 }, (_, i) => scriptSample("busy 1", 5 + i / 100, "9 cycles", ["work"]));
  const idle = [5, 6].map((time) => scriptSample("idle 2", time, "9 cycles", ["wake"]));
  const page = await openViewer(open, ["view", scratch("seldom.txt", [...busy, ...idle].join(""))]);
  const labels = await watchLabels(page);
  await press(page, "Timeline");
  const drawnLabels = await labels();
  assert.ok(drawnLabels.includes("0") && !drawnLabels.some((label) => label.startsWith("-")), String(drawnLabels));
  assert.match(await tooltipAt(page, 0.002, 4.9), /^wake .*Start 0 /);
  assert.equal(await tooltipAt(page, 0.5, 4.9), "");
});

browserTest("a narrow box keeps some of its class", async (open) => {
  const page = await openFolded(open, "llvm::LoopVectorizationPassManager::run 7\nrest 93\n");
  const labels = await watchLabels(page);
  await press(page, "By name");
  assert.match((await labels()).join(" "), /Loop\w*…::run/);
});
