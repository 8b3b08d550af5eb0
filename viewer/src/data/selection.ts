/** What the views are computed from: the part of the profile that is chosen, and how it is weighed. */
import { countBelow } from "./arrays";
import { Paths } from "./paths";
import { CallSeries, Profile, SampleSeries, Series } from "./profile";

/** Both ends are included. */
export interface Interval {
  from: number;
  to: number;
}

export interface Selection {
  profile: Profile;
  paths: Paths;
  series: Series[];
  /** In nanoseconds from the start of the profile. */
  range: Interval | null;
  /** Samples or calls are counted, and their values not added. */
  counts: boolean;
}

/** The first sample in the range, and the one after the last. Samples without times are in no range. */
export function samplesWithin({ time, stack }: SampleSeries, range: Interval | null): [number, number] {
  if (!range) return [0, stack.length];
  return time ? [countBelow(time, range.from), countBelow(time, range.to + 0.5)] : [0, 0];
}

export const OUTSIDE = -1;

/** How much of a call lies in the range. One that merely touches it is OUTSIDE, unless it took no time. */
export function timeWithin({ time, duration }: CallSeries, call: number, range: Interval | null): number {
  if (!range) return duration[call];
  const within = Math.min(time[call] + duration[call], range.to) - Math.max(time[call], range.from);
  return within > 0 || (within === 0 && duration[call] === 0) ? within : OUTSIDE;
}
