/** How busy a thread is over time, for its strip. */
import { spansOf } from "./lanes";
import { Paths } from "./paths";
import { CallSeries, NANOSECONDS, Profile, SampleSeries, Series } from "./profile";
import { Interval } from "./selection";

/** For each of some equal steps of time, the cost that falls in it. */
export interface Activity {
  running: Float64Array;
  waiting: Float64Array;
}

export interface ActivityScope {
  profile: Profile;
  paths: Paths;
  waits: Uint8Array;
  extent: Interval;
  steps: number;
}

/** Spreads a cost evenly over a span, whose ends are given in steps. */
function spread(steps: Float64Array, from: number, to: number, cost: number): void {
  const first = Math.min(Math.floor(from), steps.length - 1);
  if (to <= first + 1 || to <= from) steps[first] += cost;
  else for (let i = first; i < to; i++) steps[i] += (cost * (Math.min(to, i + 1) - Math.max(from, i))) / (to - from);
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
    spread(running, from, Math.min(from + series.duration[i] * scale, steps), series.duration[i]);
  }
}

export function activityOf(all: Series[], scope: ActivityScope): Activity {
  const activity = { running: new Float64Array(scope.steps), waiting: new Float64Array(scope.steps) };
  for (const series of all) {
    if (series.traced) addCalls(activity, series, scope);
    else if (series.time) addSamples(activity, series, scope);
  }
  return activity;
}
