// Modules, commands, labels, scripts and clock times: each as `cairn report` has it.
import assert from "node:assert/strict";
import { browserTest, cairn, scratch } from "./harness.js";
import { NAMESAKES, recordProgram } from "./programs.js";
import { sampled } from "./profiles.js";
import {
  assertEqualsReport,
  chooseFromMenu,
  dragRange,
  keys,
  openViewer,
  press,
  rowsOf,
  textOf,
  watchLabels,
} from "./viewer.js";

function record(name, ...words) {
  const file = scratch(name);
  cairn("record", "-o", file, ...words);
  return file;
}

async function keepGroup(page, name) {
  await page.locator("main .name").getByText(name, { exact: true }).first().click();
  await keys(page, "3");
}

browserTest("modules group, filter and hide, and so does the kernel", async (open) => {
  const file = sampled();
  const page = await openViewer(open, ["view", file], "view=groups");
  await assertEqualsReport(page, [file, "--by", "module"]);
  await keepGroup(page, "libc.so.6");
  const words = [file, "--module", "libc.so.6"];
  await assertEqualsReport(page, words);
  await chooseFromMenu(page, "malloc", "Hide all of libc.so.6");
  await chooseFromMenu(page, "walk", "Hide kernel frames");
  await assertEqualsReport(page, [...words, "--hide-module", "libc.so.6", "--no-kernel"]);
});

browserTest(
  "labels, commands and cgroups group and filter",
  async (open) => {
    const write = (size, count) => `dd if=/dev/zero of=/dev/null bs=${size} count=${count} status=none`;
    const script = [write(1000, 7), write(2000, 5), write(3000, 3), "true"].join("; ");
    const file = record("writes.cairn", "-e", "syscalls:sys_enter_write", "--", "sh", "-c", script);
    const page = await openViewer(open, ["view", file], "view=groups");
    for (const by of ["cgroup", "command", "label:count"]) {
      await page.getByLabel("Group by").selectOption(`By ${by.replace(":", " ")}`);
      await assertEqualsReport(page, [file, "--by", by], ["total"]);
    }
    await page.getByLabel("Keep a range of values").fill("2000..");
    await keys(page, "Enter 3");
    await assertEqualsReport(page, [file, "--label", "count=2000.."]);
    await keys(page, "6");
    await page.getByLabel("Group by").selectOption("By command");
    await keepGroup(page, write(3000, 3));
    await assertEqualsReport(page, [file, "--command", "bs=3000"]);
  },
  { needsRoot: true },
);

const SCRIPT = `import time
def down(depth):
    return down(depth - 1) if depth else sorted(range(300), key=negate)
def negate(x):
    return -x
while time.process_time() < 0.25:
    down(3)
`;

browserTest(
  "a script's frames are mixed, left out or alone, and have their lines",
  async (open) => {
    const script = scratch("work.py", SCRIPT);
    const file = record("python.cairn", "--", "/usr/bin/python3", script);
    const page = await openViewer(open, ["view", file, "--embed-source"]);
    assert.match(await textOf(page, ".legend"), /script/);
    await keys(page, "3");
    for (const [label, frames] of [
      ["Native", "native"],
      ["Script", "script"],
      ["Mixed", "mixed"],
    ]) {
      await page.getByLabel("Frames").selectOption(`${label} frames`);
      await assertEqualsReport(page, [file, "--frames", frames]);
    }
    await page.getByLabel("Search").fill("^down$");
    await press(page, "Show source");
    assert.match(await textOf(page, "[aria-label=Lines] .selected"), /return down/);
    assert.ok(await page.locator(".caution").isHidden());
    for (const filter of [
      ["--frames", "native"],
      ["--hide", "^negate$"],
    ])
      await assertEqualsReport(await openViewer(open, ["view", file, ...filter], "view=functions"), [file, ...filter]);
  },
  { needsRoot: true },
);

browserTest(
  "the axis shows clock times that --time takes",
  async (open) => {
    const file = record("clock.cairn", "--", "/usr/bin/python3", scratch("work.py", SCRIPT));
    const page = await openViewer(open, ["view", file], "view=timeline");
    const labels = await watchLabels(page);
    await page.getByLabel("Clock").selectOption("UTC");
    const tick = (await labels()).find((label) => /^\d\d:\d\d:\d\d\.\d+$/.test(label));
    const start = JSON.parse(cairn("info", "--format", "json", file)).start_time;
    const DAY = 86400e3;
    const afterStart = (time) =>
      ((Date.parse(`1970-01-01T${time}Z`) - (Date.parse(start) % DAY) + 1.5 * DAY) % DAY) - DAY / 2;
    assert.ok(afterStart(tick) >= -1, `${tick} and ${start}`);
    const from = parseInt(await dragRange(page, 0.5, 0.52)) / 1e6;
    const [shown] = (await textOf(page, ".chip")).split(" to ");
    assert.ok(Math.abs(afterStart(shown) - from) < 11, `${shown} is ${from} ms after ${start}`);
  },
  { needsRoot: true },
);

browserTest("samples that were merged in steps still give the report's figures for a range", async (open) => {
  const file = sampled();
  const page = await openViewer(open, ["view", file, "--time-step", "0.1"], "view=functions");
  assert.match(await textOf(page, ".notices"), /steps of 100 ms/);
  const range = await dragRange(page, 0.25, 0.6);
  assert.equal(range, "200000000ns..599999999ns");
  await assertEqualsReport(page, [file, "--time", range]);
  await press(page, "Zoom the strips to it");
  assert.equal(await dragRange(page, 0.3, 0.45), "300000000ns..399999999ns");
});

browserTest(
  "functions of one name stay apart, in tables and filters",
  async (open) => {
    const file = recordProgram("twins", NAMESAKES);
    const page = await openViewer(open, ["view", file], "view=functions");
    await assertEqualsReport(page, [file]);
    await page.getByLabel("Search").fill("^process$");
    const names = (await rowsOf(page)).map(({ name }) => name).sort();
    assert.match(names.join(), /^process \(twins0\.c:\d+\),process \(twins1\.c:\d+\)$/);
    await chooseFromMenu(page, names[0], "Focus on stacks with this function");
    assert.equal((await rowsOf(page)).length, 1);
  },
  { needsRoot: true },
);

browserTest(
  "a folder opens as one profile, with its gap marked",
  async (open) => {
    const folder = scratch("folder");
    const work = ["/usr/bin/python3", scratch("work.py", SCRIPT)];
    for (let run = 0; run < 2; run++) cairn("record", "--rotate", "60", "-o", folder, "--", ...work);
    const page = await openViewer(open, ["view", folder], "view=functions&frames=script");
    assert.equal(await page.locator(".plot .gap:visible").count(), 1);
    await assertEqualsReport(page, [folder, "--frames", "script", "--time", await dragRange(page, 0.1, 0.9)]);
  },
  { needsRoot: true },
);

browserTest("the caution is that of the metric shown", async (open) => {
  const file = scratch("cut.folded", "[truncated];f 9 0\nmain;g 1 5\n");
  const page = await openViewer(open, ["view", file, "--metric", "before"]);
  assert.match(await textOf(page, ".notices"), /Caution.*truncated.*90/);
  await page.getByLabel("Metric").selectOption("after");
  assert.doesNotMatch(await textOf(page, ".notices"), /truncated/);
});
