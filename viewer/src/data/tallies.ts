/** Sums the chosen samples, or the calls' self times, by stack. The rules are those of src/analysis/view/view.c. */
import { countBelow } from "./arrays";
import { CallSeries, SampleSeries, Series } from "./profile";
import { Interval, OUTSIDE, Selection, samplesWithin, timeWithin } from "./selection";

/** What one series spent with each stack that it has. `count` is of samples or of calls. */
export interface Tallies {
  series: Series;
  stack: number[];
  self: number[];
  count: number[];
}

/** Sums for one series at a time, at a cost that does not depend on the stacks that it lacks. */
class Accumulator {
  private readonly self: Float64Array;
  private readonly count: Float64Array;
  private readonly seen: Uint8Array;
  private stacks: number[] = [];

  constructor(private readonly kept: Uint8Array) {
    this.self = new Float64Array(kept.length);
    this.count = new Float64Array(kept.length);
    this.seen = new Uint8Array(kept.length);
  }

  add(stack: number, self: number, count: number): void {
    if (!this.seen[stack]) {
      if (!this.kept[stack]) return;
      this.seen[stack] = 1;
      this.self[stack] = this.count[stack] = 0;
      this.stacks.push(stack);
    }
    this.self[stack] += self;
    this.count[stack] += count;
  }

  take(series: Series): Tallies {
    const stack = this.stacks;
    this.stacks = [];
    for (const id of stack) this.seen[id] = 0;
    return { series, stack, self: stack.map((id) => this.self[id]), count: stack.map((id) => this.count[id]) };
  }
}

function addSamples(sums: Accumulator, series: SampleSeries, { range, counts }: Selection): void {
  const { stack, count } = series;
  const cost = counts ? count : series.weight;
  const [first, end] = samplesWithin(series, range);
  for (let i = first; i < end; i++) sums.add(stack[i], cost[i], count[i]);
}

/** A wait ends at its sample's time, and only its part within the range counts. */
function addWaits(
  sums: Accumulator,
  { stack, time, weight, count }: SampleSeries,
  range: Interval,
  counts: boolean,
): void {
  if (!time) return;
  for (let i = countBelow(time, range.from); i < stack.length; i++) {
    const within = weight[i] > 0 ? Math.min(time[i], range.to) - Math.max(time[i] - weight[i], range.from) : weight[i];
    if (weight[i] > 0 ? within > 0 : time[i] <= range.to) sums.add(stack[i], counts ? count[i] : within, count[i]);
  }
}

/** Each call adds its time to its own stack and takes it from its caller's, which leaves self times. */
function addCalls(sums: Accumulator, series: CallSeries, { profile, paths, range, counts }: Selection): void {
  for (let i = 0; i < series.stack.length; i++) {
    const time = timeWithin(series, i, range);
    if (time === OUTSIDE) continue;
    const stack = series.stack[i];
    const caller = profile.stacks.parent[stack];
    sums.add(stack, counts ? paths.shown[stack] : time, paths.shown[stack]);
    if (caller && !counts) sums.add(caller, -time, 0);
  }
}

export function tally(selection: Selection): Tallies[] {
  const { profile, paths, range, counts } = selection;
  const sums = new Accumulator(paths.kept);
  return selection.series.map((series) => {
    if (series.traced) addCalls(sums, series, selection);
    else if (range && profile.metrics[series.metric].hasWaits) addWaits(sums, series, range, counts);
    else addSamples(sums, series, selection);
    return sums.take(series);
  });
}

/** What brings the "before" side of a diff to the total of the other, so that shares are compared. */
export function baselineScale(all: Tallies[]): number {
  const totals = [0, 0];
  for (const { series, self } of all) for (const cost of self) totals[Number(series.isBaseline)] += cost;
  const [after, before] = totals;
  return after && before ? after / before : 1;
}

export function scaleBaseline(all: Tallies[], scale: number): Tallies[] {
  if (scale === 1) return all;
  return all.map((each) => (each.series.isBaseline ? { ...each, self: each.self.map((cost) => cost * scale) } : each));
}
