/** The tree of calls in flat arrays, with threads merged or each under a root of its own. */
import { Links, entry, linkChildren, markOutermost, subtreeSums } from "./arrays";
import { Costs, addMeasures } from "./costs";
import { lazy } from "./memo";
import { Thread } from "./profile";
import { Selection } from "./selection";
import { Tallies } from "./tallies";

/** The entries of one thread: its root, and those that follow it up to `end`. */
export interface Group {
  thread: Thread;
  root: number;
  end: number;
}

class Builder {
  readonly parent = [0];
  readonly path = [0];
  readonly self = [0];
  readonly count = [0];
  readonly selfBefore = [0];
  readonly countBefore = [0];
  /** As Costs has them; none unless it is a diff. */
  readonly measures: number[][];
  /** Entries below the present root belong to earlier groups, and count as absent. */
  private readonly entryOfPath: Int32Array;
  private readonly missing: number[] = [];

  constructor(private readonly selection: Selection) {
    this.entryOfPath = new Int32Array(selection.paths.parent.length).fill(-1);
    this.entryOfPath[0] = 0;
    const { about, runs } = selection.profile;
    this.measures = about.isDiff ? runs.flatMap(() => [[0], [0]]) : [];
  }

  startGroup(): number {
    return (this.entryOfPath[0] = this.append(0, 0));
  }

  add({ series, stack, self, count, measures }: Tallies): void {
    const [selves, counts] = series.run.isBaseline ? [this.selfBefore, this.countBefore] : [this.self, this.count];
    const run = this.selection.profile.runs.indexOf(series.run);
    for (let i = 0; i < stack.length; i++) {
      const at = this.entryFor(this.selection.paths.ofStack[stack[i]]);
      selves[at] += self[i];
      counts[at] += count[i];
      measures?.forEach((column, which) => (this.measures[2 * run + which][at] += column[i]));
    }
  }

  private entryFor(path: number): number {
    const { entryOfPath, missing } = this;
    for (; entryOfPath[path] < entryOfPath[0]; path = this.selection.paths.parent[path]) missing.push(path);
    let at = entryOfPath[path];
    for (let next; (next = missing.pop());) at = entryOfPath[next] = this.append(at, next);
    return at;
  }

  private append(parent: number, path: number): number {
    this.path.push(path);
    this.self.push(0);
    this.count.push(0);
    this.selfBefore.push(0);
    this.countBefore.push(0);
    for (const column of this.measures) column.push(0);
    return this.parent.push(parent) - 1;
  }
}

export class CallGraph {
  /** For each entry. Entry 0 and the roots of groups have the empty path, and so symbol 0. */
  readonly parent: number[];
  readonly path: number[];
  readonly symbol: number[];
  readonly groups: Group[] = [];
  readonly links: Links;
  readonly outermost: () => Uint8Array;
  /** Of the whole selection. */
  readonly costs = new Costs();
  readonly maxDepth: number;
  private readonly own: Builder;
  private readonly ownSize: number[];
  private readonly total: Float64Array;
  private readonly totalBefore: Float64Array;
  private readonly size: Float64Array;
  private readonly totalMeasures: Float64Array[];

  constructor(
    readonly selection: Selection,
    tallies: Tallies[],
    perThread: boolean,
  ) {
    const own = (this.own = new Builder(selection));
    if (perThread) this.addByThread(tallies);
    else for (const each of tallies) own.add(each);
    const { paths, profile } = selection;
    this.parent = own.parent;
    this.path = own.path;
    this.symbol = own.path.map((path) => paths.symbol[path]);
    this.links = linkChildren(this.parent);
    this.outermost = lazy(() => markOutermost(this.parent, this.symbol, profile.symbols.length));
    this.ownSize = own.self.map((self, i) => Math.max(Math.abs(self), Math.abs(own.selfBefore[i])));
    this.total = subtreeSums(this.parent, own.self);
    this.totalBefore = subtreeSums(this.parent, own.selfBefore);
    this.size = subtreeSums(this.parent, this.ownSize);
    this.totalMeasures = own.measures.map((column) => subtreeSums(this.parent, column));
    this.maxDepth = own.path.reduce((most, path) => Math.max(most, paths.depth[path]), 0) + Number(perThread);
    for (let at = 0; at < this.parent.length; at++) this.addSelf(this.costs, at);
    this.addSubtree(this.costs, 0);
  }

  private addByThread(tallies: Tallies[]): void {
    const byThread = new Map<Thread, Tallies[]>();
    for (const each of tallies) if (each.stack.length) entry(byThread, each.series.thread, () => []).push(each);
    for (const [thread, its] of byThread) {
      const root = this.own.startGroup();
      for (const each of its) this.own.add(each);
      this.groups.push({ thread, root, end: this.own.parent.length });
    }
  }

  /** Whether anything was spent, or called, at exactly this entry. */
  isSpentAt(at: number): boolean {
    return this.ownSize[at] > 0 || this.own.count[at] > 0 || this.own.countBefore[at] > 0;
  }

  addSelf(costs: Costs, at: number): void {
    costs.self += this.own.self[at];
    costs.selfBefore += this.own.selfBefore[at];
    costs.selfMeasures = addMeasures(costs.selfMeasures, this.own.measures, at);
    this.addCount(costs, at);
  }

  addCount(costs: Costs, at: number): void {
    costs.count += this.own.count[at];
    costs.countBefore += this.own.countBefore[at];
  }

  /** Adds to the total what was spent at the entry and below it. */
  addSubtree(costs: Costs, at: number): void {
    costs.total += this.total[at];
    costs.totalBefore += this.totalBefore[at];
    costs.size += this.size[at];
    costs.totalMeasures = addMeasures(costs.totalMeasures, this.totalMeasures, at);
  }

  /** Adds to the total what was spent at exactly this entry. */
  addSelfToTotal(costs: Costs, at: number): void {
    costs.total += this.own.self[at];
    costs.totalBefore += this.own.selfBefore[at];
    costs.size += this.ownSize[at];
    costs.totalMeasures = addMeasures(costs.totalMeasures, this.own.measures, at);
  }
}
