/** Statistics of a trace's calls. The rules are those of src/analysis/calls/call_walk.c and call_stats.c. */
import { countBelow } from "./arrays";
import { CallSeries, Thread } from "./profile";
import { OUTSIDE, Selection, timeWithin } from "./selection";

export interface Call {
  series: CallSeries;
  index: number;
  duration: number;
}

export interface DurationStats {
  /** Ascending. */
  durations: Float64Array;
  mean: number;
  median: number;
  p99: number;
  stddev: number;
  shortest: Call;
  longest: Call;
  inexact: boolean;
}

export interface TimedCalls {
  series: CallSeries;
  /** For each call: its time in the range, less what the filters drop; or OUTSIDE. */
  duration: Float64Array;
}

function timeSeries(series: CallSeries, { paths, range }: Selection): TimedCalls {
  const { stack, caller } = series;
  const duration = new Float64Array(stack.length);
  for (let i = stack.length - 1; i >= 0; i--) {
    const within = timeWithin(series, i, range);
    if (within === OUTSIDE) {
      duration[i] = OUTSIDE;
      continue;
    }
    if (paths.kept[stack[i]]) duration[i] += within;
    if (caller[i] >= 0) duration[caller[i]] += duration[i] - (paths.kept[stack[caller[i]]] ? within : 0);
  }
  return { series, duration };
}

/** Of a diff, the calls of the first run after the change. */
export function timeCalls(selection: Selection): TimedCalls[] {
  return selection.series.flatMap((series) =>
    series.traced && series.run.isPrimary ? timeSeries(series, selection) : [],
  );
}

function describe(durations: Float64Array) {
  const count = durations.length;
  const mean = durations.reduce((sum, value) => sum + value, 0) / count;
  const squares = durations.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return {
    durations,
    mean,
    median: (durations[(count - 1) >> 1] + durations[count >> 1]) / 2,
    p99: durations[count - 1 - Math.floor(count / 100)],
    stddev: count > 1 ? Math.sqrt(squares / (count - 1)) : 0,
  };
}

/** Of the calls whose path is wanted, in one thread or in all. Null if there are none. */
export function durationStats(
  { paths }: Selection,
  calls: TimedCalls[],
  isWanted: (path: number) => boolean,
  thread: Thread | null,
): DurationStats | null {
  const wanted = paths.shown.map((shown, stack) => shown & paths.kept[stack] & Number(isWanted(paths.ofStack[stack])));
  const found: number[] = [];
  let shortest: Call | null = null;
  let longest: Call | null = null;
  let inexact = false;
  for (const { series, duration: durations } of calls) {
    if (thread && series.thread !== thread) continue;
    for (let index = 0; index < durations.length; index++) {
      const duration = durations[index];
      if (!wanted[series.stack[index]] || duration === OUTSIDE) continue;
      found.push(duration);
      inexact ||= series.inexact[index] > 0;
      if (!shortest || duration < shortest.duration) shortest = { series, index, duration };
      if (!longest || duration > longest.duration) longest = { series, index, duration };
    }
  }
  return shortest && longest && { ...describe(new Float64Array(found).sort()), shortest, longest, inexact };
}

export interface Bucket {
  from: number;
  to: number;
  calls: number;
}

/** So that calls which differ by a hair do not look scattered. */
const LEAST_HISTOGRAM_RATIO = 1.5;

/** Buckets of equal width on a logarithmic scale, from the shortest call to the longest. */
export function histogram({ durations }: DurationStats, bucketCount: number): Bucket[] {
  const least = Math.max(durations[0], 1);
  const ratio = Math.max((durations[durations.length - 1] + 1) / least, LEAST_HISTOGRAM_RATIO);
  const edge = (i: number) => (i ? least * ratio ** (i / bucketCount) : durations[0]);
  return Array.from({ length: bucketCount }, (_, i) => {
    const [from, to] = [edge(i), edge(i + 1)];
    return { from, to, calls: countBelow(durations, to) - countBelow(durations, from) };
  });
}
