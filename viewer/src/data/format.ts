/** Figures as people read them. Units and the fitting of names are in ../rules, which the SVG shares. */
import { fitName } from "../rules/names";
import { TIMES, formatCount } from "../rules/units";

const BRIEF_NAME_COLUMNS = 48;

/** A place on the time axis, with the digits needed to tell it from one that is `step` away. */
export function formatMoment(nanoseconds: number, step: number): string {
  if (!nanoseconds) return "0";
  const steps = Math.max(
    TIMES.suffixes.findLastIndex((_, i) => Math.abs(nanoseconds) >= TIMES.step ** i),
    0,
  );
  const size = TIMES.step ** steps;
  return (nanoseconds / size).toFixed(decimalsFor(size / Math.max(step, 1))) + TIMES.suffixes[steps];
}

/** How many decimals tell apart that many parts of one. */
export function decimalsFor(parts: number): number {
  return Math.max(0, Math.ceil(Math.log10(parts) - 1e-9));
}

export function formatPercent(part: number, whole: number): string {
  const percent = whole ? (100 * part) / whole : 0;
  return `${percent.toFixed(percent && Math.abs(percent) < 0.995 ? 2 : 1)}%`;
}

/** Puts a sign before the text of a change. */
export function signed(value: number, format: (magnitude: number) => string): string {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + format(Math.abs(value));
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function basename(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** For a heading, a chip or a menu, where the room is not measured. */
export function briefName(name: string): string {
  return fitName(name, BRIEF_NAME_COLUMNS);
}
