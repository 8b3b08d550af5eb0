// A page from `cairn diff` agrees with its table.
import assert from "node:assert/strict";
import { browserTest, cairn, scratch } from "./harness.js";
import { scriptSample } from "./profiles.js";
import { drawn, openViewer, rowsOf, textOf, tooltipAt } from "./viewer.js";

const folded = (name, text) => scratch(`${name}.folded`, text);

/** Of the flame graph's third row. */
async function tintAt(page, fraction) {
  await drawn(page);
  return page.locator(".chart canvas").evaluate((canvas, at) => {
    const [red, , blue] = canvas.getContext("2d").getImageData(canvas.width * at, 42, 1, 1).data;
    return red === blue ? "grey" : red > blue ? "red" : "blue";
  }, fraction);
}

/** Each function has the table's costs, and its verdict on noise. */
async function assertEqualsTable(open, words) {
  const page = await openViewer(open, ["diff", ...words], "view=functions");
  const { rows } = JSON.parse(cairn("diff", "--format", "json", "--all", ...words));
  const isScaled = words.includes("--normalize");
  const expected = rows.map((row) => [
    row.name,
    row.self_is_noise,
    row.total_is_noise,
    ...(isScaled ? [] : [row.self_after, row.self_before]),
  ]);
  const shown = (await rowsOf(page)).map(({ name, cells, values }) => [
    name,
    cells[2].startsWith("~"),
    cells[5].startsWith("~"),
    ...(isScaled ? [] : values.slice(0, 2).map((value) => Number(value.toFixed(1)))),
  ]);
  assert.deepEqual(shown.sort(), expected.sort(), words.join(" "));
  assert.equal(new Set(rows.map((row) => row.self_is_noise)).size, 2);
  return page;
}

browserTest("a diff shows what is gone, and can be normalized", async (open) => {
  const files = [folded("before", "main;kept 200\nmain;gone 300\n"), folded("after", "main;kept 1000\n")];
  const page = await openViewer(open, ["diff", ...files]);
  assert.equal(await textOf(page, ".summary"), "500 samples → 1000 samples (+100.0%)");
  assert.match(await tooltipAt(page, 0.9, 2), /^gone Total 300 → 0 −60.0% of all before/);
  assert.match(await tooltipAt(page, 0.1, 2), /Change \+800 \+400.0% of its total before$/);
  assert.equal(await tintAt(page, 0.5), "red");
  const normalized = await openViewer(open, ["diff", ...files, "--normalize"], "view=functions");
  const costs = (await rowsOf(normalized)).slice(0, 2).map(({ values }) => values.slice(0, 2));
  assert.deepEqual(costs, [
    [1000, 400],
    [0, 600],
  ]);
});

browserTest("noise is grey, the scale is fixed, and a tiny newcomer reads as new", async (open) => {
  const before = folded("before", "main;same 40000\nmain;less 30000\n");
  const after = folded("after", "main;same 40100\nmain;less 10000\nmain;tiny 1\n");
  const page = await openViewer(open, ["diff", before, after]);
  assert.deepEqual([await tintAt(page, 0.3), await tintAt(page, 0.9)], ["grey", "blue"]);
  assert.match(await textOf(page, ".legend"), /−50%.*noise.*\+50%/s);
  await page.keyboard.press("3");
  assert.match((await rowsOf(page)).find(({ name }) => name === "tiny").cells[2], /^(~ )?new$/);
});

browserTest("verdicts and means are those of the table, with one run a side or several", async (open) => {
  const run = (name, scale, slow) => {
    const lines = Array.from(
      { length: 12 },
      (_, i) => `main;f${i} ${Math.round(2000 * scale * (1 + (slow ? i * i * 0.003 : 0)))}\n`,
    );
    return folded(name, lines.join(""));
  };
  const befores = [1, 1.02, 0.97].map((scale, i) => run(`before${i}`, scale, false));
  const afters = [1.01, 0.98].map((scale, i) => run(`after${i}`, scale, true));
  await assertEqualsTable(open, [befores[0], afters[0]]);
  await assertEqualsTable(open, [befores[0], afters[0], "--normalize"]);
  const page = await assertEqualsTable(open, ["--before", ...befores, "--after", ...afters]);
  assert.match(await textOf(page, ".summary"), /^means of 5 runs/);
});

browserTest("functions of a renamed program, and threads with other ids, are matched by name", async (open) => {
  const run = (name, pid, counts) => {
    const samples = counts.flatMap((count, leaf) =>
      Array.from({ length: count }, (_, i) =>
        scriptSample(`app ${pid}`, leaf + i / 1000, "1000000 cpu-clock", ["main", `f${leaf}`]),
      ),
    );
    return scratch(`${name}.txt`, samples.join("").replaceAll("/bin/app", `/bin/${name}`));
  };
  const files = [run("old", 10, [300, 300, 100]), run("new", 20, [310, 100, 290])];
  await assertEqualsTable(open, files);
  const page = await openViewer(open, ["diff", ...files], "view=functions&perThread=true");
  assert.equal((await rowsOf(page)).length, 4);
});
