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
}

export function changeOf({ total, totalBefore }: Costs): number {
  return total - totalBefore;
}
