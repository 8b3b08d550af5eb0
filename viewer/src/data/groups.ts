/** Costs by module, command, cgroup or label. The rules are those of src/analysis/tables/cost_table.c. */
import { entry, markOutermost } from "./arrays";
import { Weights, weighed } from "./comparison";
import { Costs } from "./costs";
import { CallGraph } from "./graph";
import { Process, Profile, Series } from "./profile";
import { NO_VALUE, labelOf, pickSamples } from "./samples";
import { Selection } from "./selection";
import { Tallies, tally } from "./tallies";

export const LABEL_PREFIX = "label:";

export class GroupRow extends Costs {
  /** `value` is empty if it is unknown, and `pid` is only for a command. */
  constructor(
    readonly value: string,
    readonly pid = "",
  ) {
    super();
  }
}

/** What the profile can be grouped by, as --by has it. */
export function groupings({ processes, labelSets, symbols }: Profile): string[] {
  const names = new Set(labelSets.flatMap((set) => set.map(({ name }) => LABEL_PREFIX + name)));
  const known = [
    symbols.some(({ module }) => module) && "module",
    processes.some(({ command }) => command) && "command",
    processes.some(({ cgroup }) => cgroup) && "cgroup",
  ];
  return [...known.filter((grouping) => grouping !== false), ...names];
}

function moduleRows(graph: CallGraph): GroupRow[] {
  const rows = new Map<string, number>();
  const moduleOf = graph.selection.profile.symbols.map(({ module }) => entry(rows, module, () => rows.size));
  const all = Array.from(rows.keys(), (module) => new GroupRow(module));
  // Entries without a function have a key of their own, so that they are no module's outer frame.
  const keys = graph.symbol.map((symbol) => (symbol ? moduleOf[symbol] : all.length));
  const outermost = markOutermost(graph.parent, keys, all.length + 1);
  graph.symbol.forEach((symbol, at) => {
    const row = all[moduleOf[symbol]];
    graph.addSelf(row, at);
    if (!symbol) graph.addSelfToTotal(row, at);
    else if (outermost[at]) graph.addSubtree(row, at);
  });
  return all;
}

function addTallies(row: GroupRow, { series, self, count, measures }: Tallies, { runs }: Profile): void {
  const sum = (column: number[]) => column.reduce((total, value) => total + value, 0);
  const side = series.run.isBaseline ? "Before" : "";
  row[`total${side}`] = row[`self${side}`] += sum(self);
  row[`count${side}`] += sum(count);
  row.size = Math.max(Math.abs(row.self), Math.abs(row.selfBefore));
  measures?.forEach((column, which) => {
    const sums = (row.totalMeasures = row.selfMeasures ??= new Array<number>(2 * runs.length).fill(0));
    sums[2 * runs.indexOf(series.run) + which] += sum(column);
  });
}

/** The parts of a series that have one value of the label each. */
function splitByLabel(profile: Profile, series: Series, name: string): [string, Series][] {
  if (series.traced || !series.labels) return [[NO_VALUE, series]];
  const members = new Map<string, number[]>();
  series.labels.forEach((_, i) => entry(members, labelOf(profile, series, i, name) ?? NO_VALUE, () => []).push(i));
  return Array.from(members, ([value, its]) => [value, pickSamples(series, its)]);
}

function labelRows(selection: Selection, weights: Weights, name: string): GroupRow[] {
  const { profile } = selection;
  const parts = selection.series.flatMap((series) => splitByLabel(profile, series, name));
  const rows = new Map<string, GroupRow>();
  weighed(tally({ ...selection, series: parts.map(([, series]) => series) }), weights).forEach((tallies, i) => {
    const [value] = parts[i];
    addTallies(
      entry(rows, value, () => new GroupRow(value)),
      tallies,
      profile,
    );
  });
  return [...rows.values()];
}

/** Each process has its own row by command. The runs of a diff share none, so there the text decides. */
function processRows(profile: Profile, all: Tallies[], by: "command" | "cgroup"): GroupRow[] {
  const rows = new Map<Process | string, GroupRow>();
  const isEachApart = by === "command" && !profile.about.isDiff;
  for (const tallies of all) {
    const { process } = tallies.series;
    const make = () => new GroupRow(process[by], isEachApart ? process.pid : "");
    addTallies(entry(rows, isEachApart ? process : process[by], make), tallies, profile);
  }
  return [...rows.values()];
}

export function groupRows(graph: CallGraph, tallies: Tallies[], weights: Weights, by: string): GroupRow[] {
  const { selection } = graph;
  const rows =
    by === "command" || by === "cgroup"
      ? processRows(selection.profile, tallies, by)
      : by.startsWith(LABEL_PREFIX)
        ? labelRows(selection, weights, by.slice(LABEL_PREFIX.length))
        : moduleRows(graph);
  const change = (row: GroupRow) => Math.abs(row.self - row.selfBefore);
  return rows.filter(({ size, count }) => size || count).sort((a, b) => change(b) - change(a) || b.size - a.size);
}
