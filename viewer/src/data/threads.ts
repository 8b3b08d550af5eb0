/** What each thread cost, and the order in which threads are listed. */
import { entry } from "./arrays";
import { Series, Thread } from "./profile";
import { Tallies } from "./tallies";
import { Order } from "./tree";

export interface ThreadRow {
  thread: Thread;
  series: Series[];
  /** Of a diff, after the change. */
  cost: number;
}

/** The tallies come in the order of their threads' labels. */
export function threadRows(tallies: Tallies[], order: Order): ThreadRow[] {
  const rows = new Map<Thread, ThreadRow>();
  for (const { series, self } of tallies) {
    const row = entry(rows, series.thread, (): ThreadRow => ({ thread: series.thread, series: [], cost: 0 }));
    if (series.run.isBaseline) continue;
    if (series.run.isPrimary) row.series.push(series);
    for (const cost of self) row.cost += cost;
  }
  return [...rows.values()].sort((a, b) => (order === "cost" ? Math.abs(b.cost) - Math.abs(a.cost) : 0));
}
