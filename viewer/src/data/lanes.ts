/**
 * A lane is one series laid along an axis: time or, for samples without times, their weight so far. It
 * answers what was running at a place, so a picture costs the same however many samples it covers.
 */
import { countBelow, entry } from "./arrays";
import { Paths } from "./paths";
import { CallSeries, NANOSECONDS, Profile, SampleSeries, Series, isWait } from "./profile";
import { Interval } from "./selection";

export const NOTHING = -1;

/** What runs is an item: a call in a trace, and otherwise a path. */
export interface Lane {
  readonly series: Series;
  /** Where each sample or call starts, ascending. */
  readonly start: Float64Array;
  /** The innermost item that runs after `from`, among those up to the `last` to start; or NOTHING. */
  itemAt(last: number, from: number): number;
  outer(item: number): number;
  pathOf(item: number): number;
  /** The whole extent of an item that `itemAt` or `outer` gave for `last`. */
  extentOf(item: number, last: number): Interval;
}

export interface Spans {
  start: Float64Array;
  end: Float64Array;
}

function typicalInterval(time: Float64Array): number {
  const stride = Math.ceil(time.length / 1000);
  const intervals = [];
  for (let i = 1; i < time.length; i += stride) intervals.push(time[i] - time[i - 1]);
  return new Float64Array(intervals).sort()[intervals.length >> 1] || 1000;
}

/**
 * A sample covers the span that ends at its time: its weight if that is a time, and otherwise the usual
 * interval. A gap of less than half an interval is the timer's jitter, and is closed.
 */
function timedSpans({ weight }: SampleSeries, time: Float64Array, weighsTime: boolean): Spans {
  const interval = typicalInterval(time);
  const start = time.map((end, i) => {
    const length = weighsTime && weight[i] > 0 ? weight[i] : interval;
    const previous = i ? time[i - 1] : -Infinity;
    return end - length - previous < Math.min(length, interval) / 2 ? previous : end - length;
  });
  return { start, end: time };
}

function untimedSpans({ weight }: SampleSeries): Spans {
  const edges = new Float64Array(weight.length + 1);
  weight.forEach((each, i) => (edges[i + 1] = edges[i] + Math.abs(each)));
  return { start: edges.subarray(0, -1), end: edges.subarray(1) };
}

const knownSpans = new WeakMap<SampleSeries, Spans>();

export function spansOf({ metrics }: Profile, series: SampleSeries): Spans {
  const weighsTime = metrics[series.metric].unit === NANOSECONDS;
  return entry(knownSpans, series, () =>
    series.time ? timedSpans(series, series.time, weighsTime) : untimedSpans(series),
  );
}

class SampleLane implements Lane {
  readonly start: Float64Array;
  private readonly end: Float64Array;

  constructor(
    readonly series: SampleSeries,
    profile: Profile,
    private readonly paths: Paths,
  ) {
    ({ start: this.start, end: this.end } = spansOf(profile, series));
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

  extentOf(path: number, last: number): Interval {
    const { start, end } = this;
    const within = new Uint8Array(this.paths.parent.length);
    within[path] = 1;
    for (let i = path + 1; i < within.length; i++) within[i] = within[this.paths.parent[i]];
    let first = last;
    while (first > 0 && end[first - 1] === start[first] && within[this.innermost(first - 1)]) first--;
    while (end[last] === start[last + 1] && within[this.innermost(last + 1)]) last++;
    return { from: start[first], to: end[last] };
  }

  private innermost(sample: number): number {
    const stack = this.series.stack[sample];
    return (this.paths.kept[stack] && this.paths.ofStack[stack]) || NOTHING;
  }
}

class CallLane implements Lane {
  readonly start: Float64Array;

  constructor(
    readonly series: CallSeries,
    private readonly paths: Paths,
  ) {
    this.start = series.time;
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

  extentOf(call: number): Interval {
    return { from: this.start[call], to: this.start[call] + this.series.duration[call] };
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
    return { from: start[0], to: end[last] };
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
