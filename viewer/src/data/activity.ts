/** How busy a thread is over time, for its strip. */
import { entry } from "./arrays";
import { spansOf } from "./lanes";
import { Paths } from "./paths";
import { CallSeries, NANOSECONDS, Profile, SampleSeries, Series, Thread } from "./profile";
import { Interval } from "./selection";

/** For each of some equal steps of time, the cost that falls in it. */
export interface Activity {
  running: Float64Array;
  waiting: Float64Array;
}

interface ActivityScope {
  profile: Profile;
  paths: Paths;
  waits: Uint8Array;
  extent: Interval;
  steps: number;
}

/** Spreads a cost evenly over a span, whose ends are given in steps. */
function spread(steps: Float64Array, from: number, to: number, cost: number): void {
  if (to < 0 || from > steps.length) return;
  const first = Math.max(Math.min(Math.floor(from), steps.length - 1), 0);
  if (to <= from) steps[first] += cost;
  else
    for (let i = first; i < Math.min(to, steps.length); i++)
      steps[i] += (cost * (Math.min(to, i + 1) - Math.max(from, i))) / (to - from);
}

function addSamples(activity: Activity, series: SampleSeries, { profile, paths, waits, extent, steps }: ActivityScope) {
  const { start, end } = spansOf(profile, series);
  const scale = steps / (extent.to - extent.from);
  // Spans never overlap, so for a time their lengths make an even strip where the weights would flicker.
  const weighsTime = profile.metrics[series.metric].unit === NANOSECONDS;
  for (let i = 0; i < start.length; i++) {
    const stack = series.stack[i];
    if (!paths.kept[stack]) continue;
    const cost = weighsTime ? end[i] - start[i] : Math.abs(series.weight[i]);
    const into = waits[stack] ? activity.waiting : activity.running;
    spread(into, (start[i] - extent.from) * scale, (end[i] - extent.from) * scale, cost);
  }
}

/** A traced thread is nearly always in some call, so its strip shows the mean depth of its stack. */
function addCalls({ running }: Activity, series: CallSeries, { paths, extent, steps }: ActivityScope) {
  const scale = steps / (extent.to - extent.from);
  for (let i = 0; i < series.stack.length; i++) {
    if (!paths.kept[series.stack[i]] || !paths.shown[series.stack[i]]) continue;
    const from = (series.time[i] - extent.from) * scale;
    spread(running, from, from + series.duration[i] * scale, series.duration[i]);
  }
}

function activityOf(all: Series[], scope: ActivityScope): Activity {
  const activity = { running: new Float64Array(scope.steps), waiting: new Float64Array(scope.steps) };
  for (const series of all) {
    if (series.traced) addCalls(activity, series, scope);
    else if (series.time) addSamples(activity, series, scope);
  }
  return activity;
}

export function peakOf({ running, waiting }: Activity): number {
  return running.reduce((most, cost, step) => Math.max(most, cost + waiting[step]), 0);
}

const MOST_STEPS = 400;
/** With fewer samples in a step, a steady thread would look ragged. */
const LEAST_SAMPLES_PER_STEP = 3;
/** A day may have a million threads, so the common scale is that of the ones with most samples. */
const THREADS_THAT_SET_THE_SCALE = 200;
/** A higher spike is cut off, so that it does not flatten all the rest. */
const MOST_TIMES_THE_MEDIAN = 4;

/** The strips of all threads. Each is computed when it is first in view. */
export class StripSet {
  readonly sum: Activity;
  readonly peak: number;
  private readonly scope: ActivityScope;
  private readonly seriesOf = new Map<Thread, Series[]>();
  private readonly known = new Map<Thread, Activity>();

  constructor(ofAllRuns: Series[], scope: Omit<ActivityScope, "steps">) {
    const all = ofAllRuns.filter(({ run }) => run.isPrimary).sort((a, b) => b.stack.length - a.stack.length);
    for (const series of all) entry(this.seriesOf, series.thread, () => []).push(series);
    const isSmooth = all.some(({ traced, metric }) => traced || scope.profile.metrics[metric].hasWaits);
    const samples = Math.max(all[0]?.stack.length ?? 1, all.length);
    const steps = isSmooth ? MOST_STEPS : Math.min(Math.ceil(samples / LEAST_SAMPLES_PER_STEP), MOST_STEPS);
    this.scope = { ...scope, steps };
    this.sum = activityOf(all, this.scope);
    const costs = all
      .slice(0, THREADS_THAT_SET_THE_SCALE)
      .flatMap(({ thread }) => Array.from(this.of(thread).running, (cost, i) => cost + this.of(thread).waiting[i]))
      .filter((cost) => cost > 0)
      .sort((a, b) => b - a);
    this.peak = Math.min(costs[0], costs[costs.length >> 1] * MOST_TIMES_THE_MEDIAN) || 1;
  }

  of(thread: Thread): Activity {
    return entry(this.known, thread, () => activityOf(this.seriesOf.get(thread) ?? [], this.scope));
  }
}
