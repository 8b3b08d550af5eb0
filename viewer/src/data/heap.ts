/** The heap over time: the allocations that were never freed, and the blocks that were. */
import { Paths } from "./paths";
import { SampleSeries } from "./profile";
import { keepSamples } from "./samples";
import { Interval } from "./selection";

/** The bytes in use from each of some moments on. */
export interface HeapCurve {
  time: Float64Array;
  bytes: Float64Array;
  peak: { time: number; bytes: number };
}

/** The blocks that were not yet freed at the end of the range. Within it, they count as live. */
export function blocksLiveAfter(blocks: SampleSeries[], { to }: Interval): SampleSeries[] {
  return blocks.flatMap((series) => keepSamples(series, (i) => (series.freed?.[i] ?? 0) > to));
}

/** What a process never freed is given back when it ends. */
export function heapCurve(all: SampleSeries[], { kept }: Paths): HeapCurve {
  const [times, changes]: number[][] = [[], []];
  for (const { stack, time, weight, freed, process } of all) {
    time?.forEach((start, i) => {
      if (!kept[stack[i]]) return;
      const end = freed?.[i] ?? (process.end < 0 ? Infinity : Math.max(process.end, start));
      times.push(start, end);
      changes.push(weight[i], -weight[i]);
    });
  }
  const order = Uint32Array.from(times.keys()).sort((a, b) => times[a] - times[b] || a - b);
  const time = Float64Array.from(order, (i) => times[i]);
  const peak = { time: 0, bytes: 0 };
  let level = 0;
  const bytes = Float64Array.from(order, (i) => {
    level += changes[i];
    if (level > peak.bytes) Object.assign(peak, { time: times[i], bytes: level });
    return level;
  });
  return { time, bytes, peak };
}

/** The most that was in use during each of some equal steps, so that no spike is lost. */
export function heapSteps({ time, bytes }: HeapCurve, { from, to }: Interval, steps: number): Float64Array {
  let next = 0;
  while (next < time.length && time[next] < from) next++;
  return new Float64Array(steps).map((_, step) => {
    const end = from + ((to - from) * (step + 1)) / steps;
    let most = bytes[next - 1] ?? 0;
    for (; next < time.length && time[next] <= end; next++) most = Math.max(most, bytes[next]);
    return most;
  });
}
