// The viewer's figures are those of `cairn report` under the same filters.
import assert from "node:assert/strict";
import { browserTest, cairn, corpus, report, scratch } from "./harness.js";
import { sampled, traced } from "./profiles.js";
import {
  assertEqualsReport,
  chooseFromMenu,
  dragRange,
  openViewer,
  press,
  rowsOf,
  textOf,
  tooltipAt,
} from "./viewer.js";

/** Adds one filter after another, in the page and on the command line. */
async function filterAlike(page, file, thread) {
  const words = [file];
  const check = (...more) => assertEqualsReport(page, (words.push(...more), words));
  await check();
  await check("--time", await dragRange(page, 0.2, 0.7));
  await page.locator(".label .ids").getByText(thread, { exact: true }).click();
  await check("--thread", thread);
  await chooseFromMenu(page, "emit", "Hide this function");
  await check("--hide", "^emit$");
  await chooseFromMenu(page, "walk", "Fold recursion");
  await check("--fold-recursion");
  await chooseFromMenu(page, "walk", "Focus on stacks with this function");
  await check("--focus", "^walk$");
  await chooseFromMenu(page, "parse", "Ignore stacks with this function");
  await check("--ignore", "^parse$");
  return check;
}

browserTest("figures of samples equal the report's", async (open) => {
  const file = sampled();
  const page = await openViewer(open, ["view", file], "view=functions");
  const check = await filterAlike(page, file, "12");
  await chooseFromMenu(page, "walk", "Hide inlined frames");
  await check("--no-inline");
  await page.getByLabel("Metric").selectOption("page-faults");
  await check("--metric", "page-faults");
  await page.getByLabel("Metric").selectOption("page-faults: samples");
  await check("--weight", "samples");
});

browserTest("figures of a trace equal the report's", async (open) => {
  const file = traced();
  const page = await openViewer(open, ["view", file], "view=functions");
  const check = await filterAlike(page, file, "2");
  await page.getByLabel("Metric").selectOption("time: calls");
  await check("--weight", "calls");
});

browserTest("filters of the command line reach the page", async (open) => {
  const filters = ["--time", "10%..60%", "--hide", "emit", "--ignore", "parse", "--fold-recursion", "--max-depth", "3"];
  for (const file of [sampled(), traced()]) {
    const page = await openViewer(open, ["view", file, ...filters], "view=functions");
    await assertEqualsReport(page, [file, ...filters]);
    assert.match(await textOf(page, ".filters"), /--hide emit/);
  }
});

browserTest(
  "a range of time cuts waits as in the report",
  async (open) => {
    const file = scratch("waits.cairn");
    cairn("record", "--off-cpu", "-o", file, "--", "sleep", "0.5");
    const page = await openViewer(open, ["view", file, "--metric", "wall"], "view=functions&search=blocked");
    const { rows } = report(file, "--metric", "wall", "--time", await dragRange(page, 0.3, 0.7));
    const shown = (await rowsOf(page)).find(({ name }) => name === "[blocked]");
    assert.equal(shown.values[0], rows.find(({ name }) => name === "[blocked]").self);
  },
  { needsRoot: true },
);

browserTest("4 threads of 192 calls stay 192 and 768", async (open) => {
  const page = await openViewer(open, ["view", traced()], "view=functions&search=step");
  const calls = async () => (await rowsOf(page)).map(({ values }) => values[2]);
  for (let round = 0; round < 10; round++) {
    await press(page, "Per thread");
    assert.deepEqual(await calls(), [192, 192, 192, 192]);
    await press(page, "Merged");
    assert.deepEqual(await calls(), [768]);
  }
  await press(page, "Flame graph");
  assert.match(await tooltipAt(page, 0.1, 2), /^step .* Calls 768 Mean/);
  await press(page, "Per thread");
  assert.match(await tooltipAt(page, 0.1, 3), /^step .* Calls 192 Mean/);
});

browserTest("a function's statistics are the report's, and lead to its calls", async (open) => {
  const file = traced();
  const page = await openViewer(open, ["view", file], "view=functions&search=emit");
  const row = report(file).rows.find(({ name }) => name === "emit");
  const card = await textOf(page, ".card");
  const keys = { Mean: "mean", Deviation: "stddev", Shortest: "min", Median: "median", p99: "p99", Longest: "max" };
  const microseconds = (key) => `${(row[`duration_${key}`] / 1000).toPrecision(3)} us`;
  for (const [label, key] of Object.entries(keys))
    assert.ok(card.includes(`${label}\t${microseconds(key)}`), `${label} in ${card}`);
  const buckets = await page
    .locator(".bars > div")
    .evaluateAll((bars) => bars.map(({ title }) => parseInt(title.split(": ")[1])));
  assert.equal(
    buckets.reduce((sum, calls) => sum + calls),
    row.calls,
  );
  for (const [which, key] of [
    ["longest", "max"],
    ["shortest", "min"],
  ]) {
    await press(page, `Go to ${which} call`);
    let line = 1;
    while (!(await tooltipAt(page, 0.5, line)).startsWith(`emit Duration ${microseconds(key)}`))
      assert.ok(++line < 36, which);
  }
});

const GRAPH = `# callgrind format
events: Ir Dr
fn=main
1 5 1
cfn=left
calls=2 1
1 40 4
cfn=right
calls=3 1
1 60 6
fn=left
1 10 1
cfn=leaf
calls=7 1
1 30 3
fn=right
1 15 2
cfn=left
calls=1 1
1 20 2
cfn=leaf
calls=4 1
1 25 2
fn=left
1 20 2
fn=leaf
1 55 5
`;

browserTest("a call graph without stacks has exact totals and calls until it is filtered", async (open) => {
  const file = scratch("callgrind.out", GRAPH);
  const page = await openViewer(open, ["view", file], "view=functions");
  await assertEqualsReport(page, [file]);
  const callers = (await rowsOf(page, ".side .table")).map(({ name, values }) => [name, ...values]);
  assert.deepEqual(callers, [
    ["left", 30, 7],
    ["right", 25, 4],
  ]);
  await page.getByLabel("Metric").selectOption("Dr");
  await assertEqualsReport(page, [file, "--metric", "Dr"]);
  await chooseFromMenu(page, "right", "Hide this function");
  await assertEqualsReport(page, [file, "--metric", "Dr", "--hide", "right"]);
  assert.match(await textOf(page, ".toolbar"), /estimates/);
});

browserTest(
  "a real call graph has the report's totals and callers",
  async (open) => {
    const search = encodeURIComponent("convert bzrlib.plugins.svn.errors:142");
    const page = await openViewer(open, ["view", corpus("callgrind/bzr.callgrind")], `view=functions&search=${search}`);
    assert.equal((await rowsOf(page))[0].values[1], 211861);
    assert.equal((await rowsOf(page, ".side .table")).length, 8);
    assert.match(await page.locator(".matched").textContent(), /^≈ /);
  },
  { needsCorpus: true },
);

browserTest(
  "real inputs give the report's costliest functions",
  async (open) => {
    for (const file of [
      "ctf/esmf-0.6-atm-ocn",
      "cpuprofile/chrome-65-sucrase.cpuprofile",
      "folded/fractional.folded",
    ].map(corpus)) {
      const shown = await rowsOf(await openViewer(open, ["view", file], "view=functions"));
      const expected = report("-n", "20", file).rows;
      assert.deepEqual(
        shown.slice(0, 20).map(({ values }) => values[0]),
        expected.map(({ self }) => self),
      );
    }
  },
  { needsCorpus: true },
);
