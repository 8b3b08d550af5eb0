/** Sums the chosen samples, or the calls' self times, by stack. The rules are those of src/analysis/view/view_create.c. */
import { countBelow } from "./arrays";
import { CallSeries, SampleSeries, Series } from "./profile";
import { Interval, OUTSIDE, Selection, samplesWithin, timeWithin } from "./selection";

/** What one series spent with each stack that it has. `count` is of samples or of calls. */
export interface Tallies {
  series: Series;
  stack: number[];
  self: number[];
  count: number[];
  /** In a diff: `self` as it was before any scaling, and the squares of the sampled weights in it. */
  measures: [cost: number[], squares: number[]] | null;
}

/** Sums for one series at a time, at a cost that does not depend on the stacks that it lacks. */
class Accumulator {
  private readonly self: Float64Array;
  private readonly count: Float64Array;
  private readonly squares: Float64Array;
  private readonly seen: Uint8Array;
  private stacks: number[] = [];

  constructor(
    private readonly kept: Uint8Array,
    private readonly isDiff: boolean,
  ) {
    this.squares = new Float64Array(kept.length);
    this.self = new Float64Array(kept.length);
    this.count = new Float64Array(kept.length);
    this.seen = new Uint8Array(kept.length);
  }

  add(stack: number, self: number, count: number, squares = 0): void {
    if (!this.seen[stack]) {
      if (!this.kept[stack]) return;
      this.seen[stack] = 1;
      this.self[stack] = this.count[stack] = this.squares[stack] = 0;
      this.stacks.push(stack);
    }
    this.self[stack] += self;
    this.count[stack] += count;
    this.squares[stack] += squares;
  }

  take(series: Series): Tallies {
    const stack = this.stacks;
    this.stacks = [];
    for (const id of stack) this.seen[id] = 0;
    const taken = (column: Float64Array) => stack.map((id) => column[id]);
    const self = taken(this.self);
    return {
      series,
      stack,
      self,
      count: taken(this.count),
      measures: this.isDiff ? [self, taken(this.squares)] : null,
    };
  }
}

function squaresOf({ tick, weight, count }: SampleSeries, sample: number, counts: boolean): number {
  if (!tick?.[sample]) return 0;
  return counts ? count[sample] : Math.abs(weight[sample]) * tick[sample];
}

function addSamples(sums: Accumulator, series: SampleSeries, { range, counts }: Selection): void {
  const { stack, count } = series;
  const cost = counts ? count : series.weight;
  const [first, end] = samplesWithin(series, range);
  for (let i = first; i < end; i++) sums.add(stack[i], cost[i], count[i], squaresOf(series, i, counts));
}

/** A wait ends at its sample's time, and only its part within the range counts. */
function addWaits(sums: Accumulator, series: SampleSeries, range: Interval, counts: boolean): void {
  const { stack, time, weight, count } = series;
  if (!time) return;
  for (let i = countBelow(time, range.from); i < stack.length; i++) {
    const within = weight[i] > 0 ? Math.min(time[i], range.to) - Math.max(time[i] - weight[i], range.from) : weight[i];
    if (weight[i] > 0 ? within > 0 : time[i] <= range.to)
      sums.add(stack[i], counts ? count[i] : within, count[i], squaresOf(series, i, counts));
  }
}

/** Each call adds its time to its own stack and takes it from its caller's, which leaves self times. */
function addCalls(sums: Accumulator, series: CallSeries, { paths, range, counts }: Selection): void {
  for (let i = 0; i < series.stack.length; i++) {
    const time = timeWithin(series, i, range);
    if (time === OUTSIDE) continue;
    const stack = series.stack[i];
    const caller = series.caller[i];
    sums.add(stack, counts ? paths.shown[stack] : time, paths.shown[stack]);
    if (caller >= 0 && !counts) sums.add(series.stack[caller], -time, 0);
  }
}

export function tally(selection: Selection): Tallies[] {
  const { profile, paths, range, counts } = selection;
  const sums = new Accumulator(paths.kept, profile.about.isDiff);
  return selection.series.map((series) => {
    if (series.traced) addCalls(sums, series, selection);
    else if (range && profile.metrics[series.metric].hasWaits) addWaits(sums, series, range, counts);
    else addSamples(sums, series, selection);
    return sums.take(series);
  });
}
