/** What a stretch of one thread's time was made of: the functions that ran, the waits, and who ended them. */
import { countBelow, entry } from "./arrays";
import { KIND_MASK, MARKER, Profile, SampleSeries, Thread } from "./profile";
import { Interval, samplesWithin } from "./selection";
import { Waker, Wakeups, seriesWithRole } from "./wakeups";

export interface Part {
  kind: "ran" | "waited" | "woken";
  nanoseconds: number;
  /** The function that ran; or the program's own that waited, or that woke it. */
  symbol: number;
  /** Of a wait: the marker that ends its stack. */
  marker?: number;
  /** Of the wakeups: whose they were, and the one that ended the longest wait. */
  wakeup?: Waker & { time: number; stack: number; wait: number };
}

const symbolAt = ({ stacks, frames }: Profile, stack: number) => frames.symbol[stacks.frame[stack]];

/** The program's own innermost function or, for a timer and its like, the marker. */
function ownSymbol(profile: Profile, stack: number): number {
  const { parent, isOwn } = profile.stacks;
  let at = stack;
  while (at && !(isOwn[at] && symbolAt(profile, at))) at = parent[at];
  return symbolAt(profile, at || stack);
}

function shownSymbol(profile: Profile, stack: number): number {
  while (stack && !symbolAt(profile, stack)) stack = profile.stacks.parent[stack];
  return symbolAt(profile, stack);
}

/** Calls `visit` for each wait that reaches into the span, with the part of it that does. */
function forEachWait({ time, weight }: SampleSeries, span: Interval, visit: (sample: number, within: number) => void) {
  for (let i = time ? countBelow(time, span.from) : 0; time && i < time.length && time[i] - weight[i] < span.to; i++) {
    const within = Math.min(time[i], span.to) - Math.max(time[i] - weight[i], span.from);
    if (within > 0) visit(i, within);
  }
}

export function canBreakDown(profile: Profile): boolean {
  const roles = profile.metrics.map(({ role }) => role);
  return roles.includes("waits") || (roles.includes("cpu") && profile.series.some(({ traced }) => traced));
}

/** The largest first. The page's filters play no part, since they would leave time unexplained. */
export function breakDown(profile: Profile, wakeups: Wakeups, thread: Thread, span: Interval): Part[] {
  const parts = new Map<string, Part>();
  const add = (nanoseconds: number, part: Omit<Part, "nanoseconds">) => {
    const key = [part.kind, part.symbol, part.marker, part.wakeup?.label].join();
    const sum = entry(parts, key, () => ({ ...part, nanoseconds: 0 }));
    sum.nanoseconds += nanoseconds;
    if ((part.wakeup?.wait ?? 0) > (sum.wakeup?.wait ?? 0)) sum.wakeup = part.wakeup;
  };
  const its = (role: string) =>
    seriesWithRole(profile, role).filter((each) => each.thread === thread && each.run.isPrimary);
  for (const series of its("cpu")) {
    const [first, end] = samplesWithin(series, span);
    for (let i = first; i < end; i++)
      add(series.weight[i], { kind: "ran", symbol: shownSymbol(profile, series.stack[i]) });
  }
  for (const series of its("waits")) {
    forEachWait(series, span, (i, within) => {
      const innermost = symbolAt(profile, series.stack[i]);
      const marker = (profile.symbols[innermost].traits & KIND_MASK) === MARKER ? innermost : 0;
      add(within, { kind: "waited", symbol: ownSymbol(profile, series.stack[i]), marker });
    });
  }
  for (const series of its("wakers")) {
    forEachWait(series, span, (i, wait) => {
      const wakeup = { ...wakeups.waker(series, i), time: series.time?.[i] ?? 0, stack: series.stack[i], wait };
      add(wait, { kind: "woken", symbol: ownSymbol(profile, wakeup.stack), wakeup });
    });
  }
  return [...parts.values()].sort((a, b) => b.nanoseconds - a.nanoseconds);
}

/** The symbols of a stack, innermost first. */
export function symbolsOfStack(profile: Profile, stack: number): number[] {
  const symbols = [];
  for (let at = stack; at; at = profile.stacks.parent[at]) symbols.push(symbolAt(profile, at));
  return symbols.filter(Boolean);
}
