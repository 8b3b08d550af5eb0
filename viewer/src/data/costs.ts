/** The figures of one function, line or node. In a diff, `self` and `total` are those after the change. */
export class Costs {
  self = 0;
  total = 0;
  selfBefore = 0;
  totalBefore = 0;
  /** Of calls to it in a trace; otherwise of the samples behind `self`. */
  count = 0;
  countBefore = 0;
  /** Its width in a flame graph: the total, but with room for what vanished or is negative. */
  size = 0;
  /** In a diff, what noise is judged by: for each run in turn, its own cost and the squares in that. */
  selfMeasures: number[] | null = null;
  totalMeasures: number[] | null = null;
}

/** Adds what each of the columns has at `at`. */
export function addMeasures(sums: number[] | null, columns: ArrayLike<number>[], at: number): number[] | null {
  if (!columns.length) return null;
  return columns.map((column, i) => (sums?.[i] ?? 0) + column[at]);
}
