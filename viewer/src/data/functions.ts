/** Costs by function. The rules are those of src/analysis/tables/cost_table.c. */
import { entry, markOutermost } from "./arrays";
import { Costs } from "./costs";
import { CallGraph } from "./graph";
import { Thread } from "./profile";

export class FunctionRow extends Costs {
  /** `thread` is null where threads are merged. */
  constructor(
    readonly symbol: number,
    readonly thread: Thread | null = null,
  ) {
    super();
  }
}

function rowsOver(graph: CallGraph, root: number, end: number, thread: Thread | null): FunctionRow[] {
  const outermost = graph.outermost();
  const rows = new Map<number, FunctionRow>();
  for (let at = root; at < end; at++) {
    const symbol = graph.symbol[at];
    if (!symbol && !graph.isSpentAt(at)) continue;
    const row = entry(rows, symbol, () => new FunctionRow(symbol, thread));
    graph.addSelf(row, at);
    if (!symbol) graph.addSelfToTotal(row, at);
    else if (outermost[at]) graph.addSubtree(row, at);
  }
  return [...rows.values()];
}

/** A row for each function; where the graph keeps threads apart, for each function in each thread. */
export function functionRows(graph: CallGraph): FunctionRow[] {
  if (!graph.groups.length) return rowsOver(graph, 0, graph.parent.length, null);
  return graph.groups.flatMap(({ root, end, thread }) => rowsOver(graph, root, end, thread));
}

export interface Neighbours {
  callers: FunctionRow[];
  callees: FunctionRow[];
}

/**
 * The functions that directly call `symbol`, and those that it calls. A row's total is the cost of the
 * stacks that have that call, each stack counted once. `thread` is null where threads are merged.
 */
export function neighbours(graph: CallGraph, symbol: number, thread: Thread | null): Neighbours {
  const { root = 0, end = Infinity } = graph.groups.find((group) => group.thread === thread) ?? {};
  const sides = [new Map<number, FunctionRow>(), new Map<number, FunctionRow>()];
  const calls = new Map<number, number>();
  const callOf = new Int32Array(graph.parent.length);
  graph.parent.forEach((parent, at) => {
    const [caller, callee] = [graph.symbol[parent], graph.symbol[at]];
    if (!caller || at < root || at >= end || (caller !== symbol && callee !== symbol)) return;
    callOf[at] = entry(calls, callee === symbol ? caller : -callee, () => calls.size + 1);
  });
  const outermost = markOutermost(graph.parent, callOf, calls.size + 1);
  const add = (side: number, other: number, at: number) => {
    const row = entry(sides[side], other, () => new FunctionRow(other));
    graph.addCount(row, at);
    if (outermost[at]) graph.addSubtree(row, at);
  };
  callOf.forEach((call, at) => {
    if (call && graph.symbol[at] === symbol) add(0, graph.symbol[graph.parent[at]], at);
    if (call && graph.symbol[graph.parent[at]] === symbol) add(1, graph.symbol[at], at);
  });
  const [callers, callees] = sides.map((rows) => [...rows.values()].sort((a, b) => b.size - a.size));
  return { callers, callees };
}

/** The cost of the stacks that have a matching function, each counted once. */
export function matchedCosts(graph: CallGraph, matches: Uint8Array): Costs {
  const costs = new Costs();
  const covered = new Uint8Array(graph.parent.length);
  for (let at = 1; at < covered.length; at++) {
    const above = covered[graph.parent[at]];
    covered[at] = above | matches[graph.symbol[at]];
    if (covered[at] && !above) graph.addSubtree(costs, at);
  }
  return costs;
}
