// The TypeScript side of tests/rules.tsv.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

async function load(name) {
  const source = fileURLToPath(new URL(`../src/rules/${name}.ts`, import.meta.url));
  return import(`data:text/javascript;base64,${execFileSync("esbuild", [source]).toString("base64")}`);
}

const { changeColour, changeStep, frameColour } = await load("colours");
const { fitName } = await load("names");
const { noiseTest } = await load("noise");
const { searchPattern } = await load("search");
const { formatCost } = await load("units");

function readRuns(text, sampled) {
  return text.split(" ").map((run) => {
    const [cost, whole, weight] = run.split("/").map(Number);
    const step = sampled === "exact" ? 0 : weight;
    const evenness = Number(sampled === "clock");
    return { cost, squares: cost * step, whole: { cost: whole, squares: whole * step }, allSquares: whole * step, step, evenness };
  });
}

const RULES = {
  name: (name, columns) => fitName(name, Number(columns)),
  unit: (unit, cost) => formatCost(Number(cost), unit),
  search: (query, name) => (searchPattern(query).test(name) ? "yes" : "no"),
  colour: (name, kind, inlined) => frameColour(name, kind, inlined === "yes"),
  change: (before, after, noise) => changeColour(changeStep(Number(before), Number(after), noise === "yes")),
  noise(sampled, shares, ...sides) {
    const [before, after] = sides.map((side) => readRuns(side, sampled));
    const { isNoise, margin } = noiseTest(before, after, shares === "yes")(before, after);
    return `${isNoise ? "noise" : "real"} ${margin.toFixed(3)}`;
  },
};

const lines = readFileSync(new URL("../../tests/rules.tsv", import.meta.url), "utf8").split("\n");

for (const [name, apply] of Object.entries(RULES)) {
  test(`the rule for ${name} gives its examples`, () => {
    const examples = lines.filter((line) => line.startsWith(`${name}\t`)).map((line) => line.split("\t").slice(1));
    assert.ok(examples.length);
    for (const fields of examples) assert.equal(apply(...fields.slice(0, -1)), fields.at(-1), fields.join(" | "));
  });
}
