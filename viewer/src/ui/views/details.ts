/** What is said of a function, in tooltips and beside the table. */
import { Costs } from "../../data/costs";
import { DurationStats } from "../../data/durations";
import { briefName, formatPercent, signed } from "../../data/format";
import { INLINED, JIT, KERNEL, KIND_MASK, SCRIPT } from "../../data/profile";
import { formatCount, formatTime } from "../../rules/units";
import { Context } from "../context";
import { Child, div, element, having, span, styled } from "../widgets/dom";

const KIND_NAMES = new Map([
  [KERNEL, "kernel"],
  [JIT, "JIT"],
  [SCRIPT, "script"],
]);

export function swatch(colour: string): HTMLElement {
  return styled(span("swatch"), { background: colour });
}

export function badges(traits: number): Child[] {
  return [KIND_NAMES.get(traits & KIND_MASK), traits & INLINED ? "inlined" : ""].map(
    (name) => name && span("badge", name),
  );
}

export function heading(
  { profile, palette }: Context,
  symbol: number,
  traits = profile.symbols[symbol].traits,
): Child[] {
  const { name, module, file, line } = profile.symbols[symbol];
  const place = [module, file && line ? `${file}:${line}` : file].filter(Boolean).join(" · ");
  const brief = briefName(name);
  return [
    div("heading", swatch(palette().ofSymbol(symbol, traits)), brief, ...badges(traits)),
    brief !== name && having(div("place", name), { title: name }),
    place && div("place", place),
  ];
}

export function facts(...rows: string[][]): HTMLElement {
  const row = ([name, ...values]: string[]) =>
    element("tr", "", element("th", "", name), ...values.map((value) => element("td", "", value)));
  return element("table", "facts", ...rows.map(row));
}

export function costFacts({ figures, profile, model }: Context, costs: Costs, hasCalls = model.isTrace()): string[][] {
  const { self, total, totalBefore, count, countBefore } = costs;
  if (!profile.about.isDiff) {
    const share = (name: string, cost: number) => [name, figures.amount(cost), `${figures.share(cost)} of all`];
    return [share("Total", total), share("Self", self), ...(hasCalls ? [["Calls", formatCount(count)]] : [])];
  }
  const change = (name: string, which: "self" | "total") => [
    name,
    `${figures.cost(costs[`${which}Before`])} → ${figures.cost(costs[which])}`,
    `${figures.changeShare(costs, which)} of all before`.replace(/(new|gone) .*/, "$1"),
  ];
  const calls = hasCalls ? [["Calls", `${formatCount(countBefore)} → ${formatCount(count)}`]] : [];
  const own = `${signed(total - totalBefore, (change) => formatPercent(change, Math.abs(totalBefore)))} of its total before`;
  const verdict = figures.isNoise(costs, "total") ? "within noise" : !totalBefore ? "new" : !total ? "gone" : own;
  const changed = total === totalBefore ? [] : [["Change", figures.change(total - totalBefore), verdict]];
  return [change("Total", "total"), change("Self", "self"), ...changed, ...calls];
}

export function durationFacts(stats: DurationStats | null): string[][] {
  if (!stats) return [];
  const { mean, median, p99, stddev, shortest, longest, inexact } = stats;
  const times = {
    Mean: mean,
    Deviation: stddev,
    Shortest: shortest.duration,
    Median: median,
    p99,
    Longest: longest.duration,
  };
  const shown = stats.durations.length > 1 ? times : { Duration: mean };
  return Object.entries(shown).map(([name, time]) => [name, (inexact ? "≈ " : "") + formatTime(time)]);
}
