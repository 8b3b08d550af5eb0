// speedscope itself loads what Cairn writes for it, and shows Cairn's figures.
import assert from "node:assert/strict";
import { SPEEDSCOPE, browserTest, cairn, scratch } from "./harness.js";

/** The rows of speedscope's table of functions, as { name: [total, self] }. */
async function figuresInSpeedscope(open, source) {
  const exported = scratch("exported.speedscope.json");
  cairn("convert", source, "--to", "speedscope", "-o", exported);
  const page = await open(SPEEDSCOPE);
  await page.setInputFiles("input[type=file]", exported);
  await page.getByText("Sandwich").click();
  await page.locator("td", { hasText: "main" }).waitFor();
  const rows = await page.locator("tr:has(td)").evaluateAll((elements) =>
    elements.map((row) => [...row.cells].map((cell) => cell.textContent.split(" (")[0])),
  );
  return Object.fromEntries(rows.map(([total, self, name]) => [name, [total, self]]));
}

browserTest(
  "speedscope shows Cairn's samples",
  async (open) => {
    const source = scratch("stacks.folded", "main;walk;walk 30\nmain;<b>&é 50\nmain 20\n");
    assert.deepEqual(await figuresInSpeedscope(open, source), {
      main: ["100", "20"],
      walk: ["30", "30"],
      "<b>&é": ["50", "50"],
    });
  },
  { foreign: true },
);

browserTest(
  "speedscope shows Cairn's calls",
  async (open) => {
    const call = (name, ts, dur) => ({ ph: "X", name, ts, dur, pid: 1, tid: 1 });
    const calls = [call("main", 0, 9000), call("step", 1000, 2000), call("step", 3000, 3000)];
    assert.deepEqual(await figuresInSpeedscope(open, scratch("trace.json", JSON.stringify(calls))), {
      main: ["9.00ms", "4.00ms"],
      step: ["5.00ms", "5.00ms"],
    });
  },
  { foreign: true },
);
