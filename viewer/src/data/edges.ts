/** Puts the exact figures of a call graph without stacks in place of the estimates. See src/render/html/edges.h. */
import { entry } from "./arrays";
import { Weights } from "./comparison";
import { FunctionRow, Neighbours } from "./functions";
import { Edge, Edges, Thread } from "./profile";

/** The edges of one metric, in each run. */
export interface ExactFigures {
  ofRuns: Edges[];
  weights: Weights;
}

/** `symbolOf` gives the row that an edge belongs to, or 0 for none. */
function overlay(
  estimates: FunctionRow[],
  { ofRuns, weights }: ExactFigures,
  symbolOf: (edge: Edge) => number,
): FunctionRow[] {
  const thread: Thread | null = estimates[0]?.thread ?? null;
  const runs = [...weights.keys()];
  const rows = new Map(estimates.map((row) => [row.symbol, Object.assign(new FunctionRow(row.symbol), row)]));
  for (const row of rows.values())
    if (row.symbol) Object.assign(row, { total: 0, totalBefore: 0, totalMeasures: null });
  for (const { run, rows: edges } of ofRuns) {
    const [total, count] = run.isBaseline ? (["totalBefore", "countBefore"] as const) : (["total", "count"] as const);
    const weight = weights.get(run) ?? { cost: 1, count: 1 };
    for (const edge of edges.filter(symbolOf)) {
      const row = entry(rows, symbolOf(edge), () => new FunctionRow(symbolOf(edge), thread));
      row[total] += edge.total * weight.cost;
      row[count] += edge.calls * weight.count;
      (row.totalMeasures ??= [])[2 * runs.indexOf(run)] = edge.total;
    }
  }
  for (const row of rows.values()) row.size = Math.max(row.total, row.totalBefore);
  return [...rows.values()];
}

export function exactFunctions(estimates: FunctionRow[], exact: ExactFigures): FunctionRow[] {
  return overlay(estimates, exact, ({ caller, callee }) => (caller ? 0 : callee));
}

export function exactNeighbours({ callers, callees }: Neighbours, exact: ExactFigures, symbol: number): Neighbours {
  const side = (estimates: FunctionRow[], symbolOf: (edge: Edge) => number) =>
    overlay(estimates, exact, symbolOf)
      .filter(({ size, count, countBefore }) => size || count || countBefore)
      .sort((a, b) => b.size - a.size);
  return {
    callers: side(callers, ({ caller, callee }) => (callee === symbol ? caller : 0)),
    callees: side(callees, ({ caller, callee }) => (caller === symbol ? callee : 0)),
  };
}
