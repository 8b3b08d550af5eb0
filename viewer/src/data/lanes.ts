/**
 * A lane is one series laid along an axis: time or, for samples without times, their weight so far. It
 * answers what was running at a place, so a picture costs the same however many samples it covers.
 */
import { countBelow, entry } from "./arrays";
import { Paths } from "./paths";
import { CallSeries, Metric, NANOSECONDS, Profile, SampleSeries, Series, isWait } from "./profile";
import { Interval } from "./selection";
import { Tallies } from "./tallies";

export const NOTHING = -1;

/** What runs is an item: a call in a trace, and otherwise a path. */
export interface Lane {
  readonly series: Series;
  /** Where each sample or call starts, ascending. */
  readonly start: Float64Array;
  /**
   * Which sample or call stands for a column of pixels: `atEdge`, the last to start before it, or `last`, the
   * last to start before its end.
   */
  standingFor(atEdge: number, last: number, from: number, to: number): number;
  /** The innermost item that runs after `from`, among those up to the `last` to start; or NOTHING. */
  itemAt(last: number, from: number): number;
  outer(item: number): number;
  pathOf(item: number): number;
  /** Its row, from 1. */
  depthOf(item: number): number;
  /** The greatest depth among what the filters keep. */
  readonly rowCount: number;
  /** An item that `itemAt` or `outer` gave for `first` and for `last`, from its start at one to its end at the other. */
  measure(item: number, first: number, last: number): Measure;
}

export interface Measure extends Interval {
  /** The samples that have the item, or the one call. */
  members: number[];
}

export interface Spans {
  start: Float64Array;
  end: Float64Array;
}

const MOST_INTERVALS_COMPARED = 10000;

/** Over all threads: in one that seldom runs, the gaps say how long it slept, and not how long a sample is. */
function typicalInterval({ series }: Profile, metric: number): number {
  const times = series.flatMap((each) => (each.metric === metric && each.time ? [each.time] : []));
  const stride = Math.ceil(times.reduce((sum, { length }) => sum + length, 0) / MOST_INTERVALS_COMPARED);
  const intervals = [];
  for (const time of times) for (let i = 1; i < time.length; i += stride) intervals.push(time[i] - time[i - 1]);
  return new Float64Array(intervals).sort()[intervals.length >> 1] || 1000;
}

/**
 * A sample covers the span that ends at its time: its weight if that is a time, and otherwise the usual
 * interval. A gap of less than half an interval is the timer's jitter, and is closed. The axis starts at the
 * first sample, so that one has the span after its time instead, or half the way to the next.
 */
function timedSpans({ weight }: SampleSeries, time: Float64Array, weighsTime: boolean, interval: number): Spans {
  const lengthOf = (i: number) => (weighsTime && weight[i] > 0 ? weight[i] : interval);
  const end = time[0] > 0 ? time : time.slice().fill(Math.min(lengthOf(0), (time[1] ?? Infinity) / 2), 0, 1);
  const start = end.map((at, i) => {
    const length = lengthOf(i);
    if (!i) return Math.max(at - length, 0);
    return at - length - end[i - 1] < Math.min(length, interval) / 2 ? end[i - 1] : at - length;
  });
  return { start, end };
}

function untimedSpans({ weight }: SampleSeries): Spans {
  const edges = new Float64Array(weight.length + 1);
  weight.forEach((each, i) => (edges[i + 1] = edges[i] + Math.abs(each)));
  return { start: edges.subarray(0, -1), end: edges.subarray(1) };
}

const knownSpans = new WeakMap<SampleSeries, Spans>();
const knownIntervals = new WeakMap<Metric, number>();

export function spansOf(profile: Profile, series: SampleSeries): Spans {
  return entry(knownSpans, series, () => {
    if (!series.time) return untimedSpans(series);
    const metric = profile.metrics[series.metric];
    const interval = entry(knownIntervals, metric, () => typicalInterval(profile, series.metric));
    return timedSpans(series, series.time, metric.unit === NANOSECONDS, interval);
  });
}

/** For each path, whether it is this one or goes on from it. */
function markBelow({ parent }: Paths, path: number): Uint8Array {
  const within = new Uint8Array(parent.length);
  within[path] = 1;
  for (let i = path + 1; i < within.length; i++) within[i] = within[parent[i]];
  return within;
}

/** What a thread spent on a path and below it. */
export function costOfPath({ stack, self }: Tallies, paths: Paths, path: number): number {
  const within = markBelow(paths, path);
  return stack.reduce((sum, id, i) => sum + within[paths.ofStack[id]] * self[i], 0);
}

class SampleLane implements Lane {
  readonly start: Float64Array;
  readonly rowCount: number;
  private readonly end: Float64Array;

  constructor(
    readonly series: SampleSeries,
    profile: Profile,
    private readonly paths: Paths,
  ) {
    ({ start: this.start, end: this.end } = spansOf(profile, series));
    const { kept, depth, ofStack } = paths;
    this.rowCount = series.stack.reduce((most, stack) => Math.max(most, kept[stack] * depth[ofStack[stack]]), 0);
  }

  /** What is narrower than the column does not break up a long wait. */
  standingFor(atEdge: number, last: number, from: number, to: number): number {
    const isWide = (sample: number) => this.end[sample] - this.start[sample] >= to - from;
    return atEdge >= 0 && this.end[atEdge] > from && isWide(atEdge) && !isWide(last) ? atEdge : last;
  }

  itemAt(last: number, from: number): number {
    return last >= 0 && this.end[last] > from ? this.innermost(last) : NOTHING;
  }

  outer(path: number): number {
    return this.paths.parent[path] || NOTHING;
  }

  pathOf(path: number): number {
    return path;
  }

  depthOf(path: number): number {
    return this.paths.depth[path];
  }

  measure(path: number, first: number, last: number): Measure {
    const { start, end } = this;
    const within = markBelow(this.paths, path);
    while (first > 0 && end[first - 1] === start[first] && within[this.innermost(first - 1)]) first--;
    while (end[last] === start[last + 1] && within[this.innermost(last + 1)]) last++;
    const members = [];
    for (let i = first; i <= last; i++) if (within[this.innermost(i)]) members.push(i);
    return { from: start[first], to: end[last], members };
  }

  private innermost(sample: number): number {
    const stack = this.series.stack[sample];
    return (this.paths.kept[stack] && this.paths.ofStack[stack]) || NOTHING;
  }
}

/** Where only some functions were probed, the frames between their calls take no rows. */
class CallLane implements Lane {
  readonly start: Float64Array;
  readonly rowCount: number = 0;
  private readonly depth: Int32Array;

  constructor(
    readonly series: CallSeries,
    private readonly paths: Paths,
  ) {
    this.start = series.time;
    this.depth = new Int32Array(series.stack.length);
    for (let call = 0; call < this.depth.length; call++) {
      const caller = series.caller[call];
      const isOwnBox = this.pathOf(call) !== (caller < 0 ? 0 : this.pathOf(caller));
      this.depth[call] = (caller < 0 ? 0 : this.depth[caller]) + Number(isOwnBox);
      if (paths.kept[series.stack[call]]) this.rowCount = Math.max(this.rowCount, this.depth[call]);
    }
  }

  depthOf(call: number): number {
    return this.depth[call];
  }

  standingFor(_atEdge: number, last: number): number {
    return last;
  }

  itemAt(last: number, from: number): number {
    const { time, duration, caller, stack } = this.series;
    let call = last;
    while (call >= 0 && time[call] < from && time[call] + duration[call] <= from) call = caller[call];
    return call >= 0 && this.paths.kept[stack[call]] ? this.drawnAs(call) : NOTHING;
  }

  outer(call: number): number {
    const caller = this.series.caller[call];
    return caller < 0 ? NOTHING : this.drawnAs(caller);
  }

  pathOf(call: number): number {
    return this.paths.ofStack[this.series.stack[call]];
  }

  measure(call: number): Measure {
    return { from: this.start[call], to: this.start[call] + this.series.duration[call], members: [call] };
  }

  /** A hidden call, and one whose recursion is folded, is part of its caller's box. */
  private drawnAs(call: number): number {
    const { caller } = this.series;
    const path = this.pathOf(call);
    while (caller[call] >= 0 && this.pathOf(caller[call]) === path) call = caller[call];
    return path ? call : NOTHING;
  }
}

export function makeLane(profile: Profile, paths: Paths, series: Series): Lane {
  return series.traced ? new CallLane(series, paths) : new SampleLane(series, profile, paths);
}

/** The last sample or call of the lane to start before `to`, or -1. */
export function lastBefore(lane: Lane, to: number, known = -1): number {
  return countBelow(lane.start, to, known + 1) - 1;
}

function extentOfSeries(profile: Profile, series: Series): Interval {
  const last = series.stack.length - 1;
  if (!series.traced) {
    const { start, end } = spansOf(profile, series);
    return { from: start[0], to: series.freed?.reduce((most, time) => Math.max(most, time), end[last]) ?? end[last] };
  }
  let outermost = last;
  while (series.caller[outermost] >= 0) outermost = series.caller[outermost];
  return { from: series.time[0], to: series.time[outermost] + series.duration[outermost] };
}

/** The part of the axis that these series cover; never empty. */
export function extentOfAll(profile: Profile, all: Series[]): Interval {
  const extents = all.map((series) => extentOfSeries(profile, series));
  const from = extents.reduce((least, each) => Math.min(least, each.from), extents[0]?.from ?? 0);
  const to = extents.reduce((most, each) => Math.max(most, each.to), from);
  return { from, to: to > from ? to : from + 1 };
}

/** For each stack, whether a thread that has it is waiting. */
export function markWaits({ stacks, frames, symbols }: Profile): Uint8Array {
  const waits = symbols.map(isWait);
  return Uint8Array.from(stacks.frame, (frame) => Number(waits[frames.symbol[frame]]));
}
