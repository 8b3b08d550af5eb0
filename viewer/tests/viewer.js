// Works the viewer as a reader does, and reads what it shows.
import assert from "node:assert/strict";
import { cairn, report, scratch } from "./harness.js";

const ROW_HEIGHT = 20;
const LINE_HEIGHT = 24;
let pageCount = 0;

/** Runs `cairn view` or `cairn diff`, and opens the page that it writes. */
export async function openViewer(open, words, fragment = "") {
  const file = scratch(`page${pageCount++}.html`);
  cairn(...words, "-o", file);
  const page = await open(`file://${file}#${fragment}`);
  page.setDefaultTimeout(20000);
  await page.locator("main .view").first().waitFor();
  return page;
}

export const openFolded = (open, text, fragment) =>
  openViewer(open, ["view", scratch("stacks.folded", text)], fragment);

export const press = (page, name) =>
  page
    .getByRole("menuitem", { name, exact: true })
    .or(page.getByRole("button", { name, exact: true }))
    .last()
    .click({ force: true });
export const crumbs = (page) => page.locator(".crumbs button").allTextContents();
export const selectedRow = (page) => page.locator("main .selected .name").first().textContent();

/** Presses each of the keys, which have spaces between them. */
export async function keys(page, list) {
  for (const key of list.split(" ")) await page.keyboard.press(key);
}

export const back = (page) =>
  page.evaluate(
    () => new Promise((done) => (addEventListener("popstate", () => done(), { once: true }), history.back())),
  );

/** Opens the page's URL afresh, as a reader of a shared link does. */
export async function followLink(page) {
  const link = await page.evaluate(() => location.href);
  await page.goto("about:blank");
  await page.goto(link);
  await page.locator("main .view").first().waitFor();
}

/** Makes the page note each text that it draws on a canvas; gives the function that takes those so far. */
export async function watchLabels(page) {
  await page.evaluate(() => {
    window.labels = [];
    CanvasRenderingContext2D.prototype.fillText = (label) => window.labels.push(label);
  });
  return async () => (await drawn(page), page.evaluate(() => window.labels.splice(0)));
}

export const textOf = (page, selector) => page.locator(selector).innerText();

/** Waits until what has been asked for is drawn. */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The point at a fraction of the chart's width, in one of the rows in view. */
export async function pointAt(page, fraction, row) {
  await drawn(page);
  const { x, y, width } = await page.locator(".chart canvas").boundingBox();
  return [x + width * fraction, y + (row + 0.5) * ROW_HEIGHT];
}

/** The tooltip there, with single spaces between its parts. */
export async function tooltipAt(page, fraction, row) {
  await page.mouse.move(...(await pointAt(page, fraction, row)));
  const tooltip = page.locator(".tooltip");
  return (await tooltip.isVisible()) ? (await tooltip.innerText()).replace(/\s+/g, " ") : "";
}

/** A table's rows: the name, the text of each cell, and the exact value of each cell that has a figure. */
export function rowsOf(page, table = "main .table") {
  return page
    .locator(table)
    .first()
    .evaluate((element) =>
      [...element.querySelectorAll(".body .row")].map((row) => ({
        name: row.querySelector(".name")?.textContent,
        fullName: row.querySelector(".name")?.title,
        index: row.ariaRowIndex - 2,
        cells: [...row.children].map((cell) => cell.textContent),
        values: [...row.querySelectorAll(".number > [title]")].map(({ title }) => Number(title)),
      })),
    );
}

/** All rows of the view's main table, which is scrolled through for them. */
async function allRows(page) {
  const table = page.locator("main .table").first();
  const rows = [];
  const count = Number(await table.getAttribute("aria-rowcount")) - 1;
  while (rows.length < count) {
    await table.evaluate((element, top) => (element.scrollTop = top), rows.length * LINE_HEIGHT);
    await drawn(page);
    for (const row of await rowsOf(page)) rows[row.index] = row;
  }
  return rows;
}

/** The main table has the rows of `cairn report`. `keys` are the report's figures that it starts with. */
export async function assertEqualsReport(page, words, keys = ["self", "total", "calls"]) {
  const { rows } = report("--all", ...words);
  const present = keys.filter((key) => rows[0][key] !== undefined);
  const expected = rows.map((row) => [row.name, ...present.map((key) => row[key])]);
  const shown = (await allRows(page)).map(({ fullName, values }) => [fullName, ...values.slice(0, present.length)]);
  assert.deepEqual(shown.sort(), expected.sort(), words.join(" "));
}

export async function chooseFromMenu(page, name, item) {
  await page.locator("main .name").getByText(name, { exact: true }).first().click({ button: "right" });
  await press(page, item);
}

/** Drags over the strips, and gives the range that this chose, as --time takes it. */
export async function dragRange(page, from, to, plot = ".plot") {
  const { x, y, width } = await page.locator(plot).boundingBox();
  await page.mouse.move(x + width * from, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + 5);
  await page.mouse.up();
  const ends = new URLSearchParams(await page.evaluate(() => location.hash.slice(1))).get("range").split("_");
  return ends.map((nanoseconds) => `${nanoseconds}ns`).join("..");
}
