/** How moments are written: as the time since the profile's start, or as a clock showed them. */
import { decimalsFor, formatMoment } from "./format";
import { About } from "./profile";

export type ClockKind = "elapsed" | "local" | "utc";

const SECOND = 1e9;
export const MINUTE = 60 * SECOND;
const DAY = 1440 * MINUTE;
/** In seconds. */
const ROUND_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];

function decimalStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

export class Clock {
  private readonly zero: About["clock"];

  constructor(
    { clock }: About,
    private readonly kind: ClockKind,
  ) {
    this.zero = kind === "elapsed" ? null : clock;
  }

  /** With the digits needed to tell it from a moment that is `step` away. Midnight is given by its date. */
  format(time: number, step: number, withDate = false): string {
    if (!this.zero) return formatMoment(time, step);
    const decimals = Math.min(decimalsFor(SECOND / step), 9);
    const unit = SECOND / 10 ** decimals;
    const since = Math.floor(Math.round(this.zero.nanoseconds + time) / unit) * unit;
    const seconds = this.zero.seconds + Math.floor(since / SECOND) + this.zoneAt(time) / SECOND;
    const [date, ofDay] = new Date(seconds * 1000).toISOString().split(/[T.]/);
    const fraction = String(((since % SECOND) + SECOND) % SECOND).padStart(9, "0");
    const text = step >= MINUTE ? ofDay.slice(0, 5) : ofDay + (decimals ? `.${fraction.slice(0, decimals)}` : "");
    return withDate ? `${date} ${text}` : step >= MINUTE && text === "00:00" ? date : text;
  }

  /** Round moments from `from` to `to`, at least `least` apart. */
  ticks(from: number, to: number, least: number): { places: number[]; step: number } {
    const isOfClock = this.zero && least > 5 * SECOND;
    const round = ROUND_STEPS.find((seconds) => seconds * SECOND >= least);
    const step = !isOfClock ? decimalStep(Math.max(least, 1)) : round ? round * SECOND : decimalStep(least / DAY) * DAY;
    const phase = this.zero ? (this.zero.seconds % 86400) * SECOND + this.zero.nanoseconds + this.zoneAt(from) : 0;
    const first = Math.ceil((from + phase) / step);
    const length = Math.floor((to + phase) / step) - first + 1;
    return { places: Array.from({ length }, (_, i) => (first + i) * step - phase), step };
  }

  /** The nanoseconds by which the zone is ahead of UTC. */
  private zoneAt(time: number): number {
    if (!this.zero || this.kind === "utc") return 0;
    return -new Date(this.zero.seconds * 1000 + time / 1e6).getTimezoneOffset() * MINUTE;
  }
}
