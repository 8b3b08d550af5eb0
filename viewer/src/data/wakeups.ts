/**
 * Who ended each wait. A wakeup is a sample of the metric with the role "wakers". It is on the thread that
 * waited, at the time when the wait's own sample ends, and has the stack of the waker.
 */
import { countBelow, entry } from "./arrays";
import { Profile, SampleSeries, Series, Thread } from "./profile";
import { keepSamples, labelOf } from "./samples";

const WAKER_NAME = "waker";
const WAKER_TID = "waker_tid";

export interface Waker {
  /** Null for a timer, an interrupt, or a thread that is not in the page. */
  thread: Thread | null;
  /** Empty unless it is a thread. */
  label: string;
}

export function seriesWithRole({ metrics, series }: Profile, role: string): SampleSeries[] {
  return series.filter((each): each is SampleSeries => !each.traced && metrics[each.metric].role === role);
}

export class Wakeups {
  private readonly ofWaiter = new Map<Thread, SampleSeries>();
  /** A thread that was renamed is several. */
  private readonly ofTid = new Map<string, Thread[]>();

  constructor(private readonly profile: Profile) {
    for (const series of seriesWithRole(profile, "wakers"))
      if (series.run.isPrimary) this.ofWaiter.set(series.thread, series);
    for (const thread of profile.threads) entry(this.ofTid, thread.tid, () => []).push(thread);
  }

  get exist(): boolean {
    return this.ofWaiter.size > 0;
  }

  of(waiter: Thread): SampleSeries | undefined {
    return this.ofWaiter.get(waiter);
  }

  waker(series: SampleSeries, sample: number): Waker {
    const [name, tid] = [WAKER_NAME, WAKER_TID].map((label) => labelOf(this.profile, series, sample, label));
    const candidates = (tid && this.ofTid.get(tid)) || [];
    const thread = candidates.find((each) => each.name === name) ?? candidates[0] ?? null;
    return { thread, label: thread?.label ?? (tid ? `${name ?? ""} ${tid}`.trim() : "") };
  }
}

/** Of these wakeups, the ones that ended a wait whose stack is marked. */
export function wakeupsOfWaits(profile: Profile, wakeups: Series[], marked: Uint8Array): Series[] {
  const waitsOf = new Map<Thread, SampleSeries[]>();
  for (const series of seriesWithRole(profile, "waits")) entry(waitsOf, series.thread, () => []).push(series);
  return wakeups.flatMap((series) => {
    const waits = waitsOf.get(series.thread)?.find(({ run }) => run === series.run);
    const [ends, times] = [waits?.time, series.time];
    if (series.traced || !waits || !ends || !times) return [];
    return keepSamples(series, (i) => {
      const wait = countBelow(ends, times[i]);
      return ends[wait] === times[i] && marked[waits.stack[wait]] > 0;
    });
  });
}
