/** Figures as people read them. */
import { NANOSECONDS } from "./profile";

type Units = readonly (readonly [size: number, suffix: string])[];

const TIME_UNITS: Units = [
  [1e9, " s"],
  [1e6, " ms"],
  [1e3, " µs"],
  [1, " ns"],
];
const BYTE_UNITS: Units = [
  [2 ** 40, " TiB"],
  [2 ** 30, " GiB"],
  [2 ** 20, " MiB"],
  [1024, " KiB"],
  [1, " B"],
];
const LARGE_UNITS: Units = [
  [1e18, " E"],
  [1e15, " P"],
  [1e12, " T"],
  [1e9, " G"],
  [1e6, " M"],
  [1, ""],
];
const NANOSECONDS_IN = new Map([
  [NANOSECONDS, 1],
  ["microseconds", 1e3],
  ["milliseconds", 1e6],
  ["seconds", 1e9],
]);

function unitFor(value: number, units: Units) {
  return units.find(([size]) => Math.abs(value) >= size * 0.9995) ?? units[units.length - 1];
}

/** Three significant digits, in the largest unit that fits. */
function scaled(value: number, units: Units): string {
  const [size, suffix] = unitFor(value, units);
  const magnitude = Math.abs(value / size);
  const decimals = magnitude >= 99.95 || (size === 1 && Number.isInteger(value)) ? 0 : magnitude >= 9.995 ? 1 : 2;
  return (value / size).toFixed(decimals) + suffix;
}

export function formatTime(nanoseconds: number): string {
  return nanoseconds ? scaled(nanoseconds, TIME_UNITS) : "0";
}

/** A place on the time axis, with the digits needed to tell it from one that is `step` away. */
export function formatMoment(nanoseconds: number, step: number): string {
  if (!nanoseconds) return "0";
  const [size, suffix] = unitFor(nanoseconds, TIME_UNITS);
  return (nanoseconds / size).toFixed(Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9))) + suffix;
}

/** Every digit, in groups of three. */
export function formatCount(value: number): string {
  const [whole, fraction] = String(Number(value.toFixed(6))).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

export function formatCost(value: number, unit: string): string {
  const nanoseconds = NANOSECONDS_IN.get(unit);
  if (nanoseconds) return formatTime(value * nanoseconds);
  if (unit === "bytes") return scaled(value, BYTE_UNITS);
  return Math.abs(value) < 1e7 ? formatCount(value) : scaled(value, LARGE_UNITS);
}

/** Whether `formatCost` already says what the unit is. */
export function showsUnit(unit: string): boolean {
  return NANOSECONDS_IN.has(unit) || unit === "bytes";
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

/** The name with the arguments of its templates left out: "std::vector<…>::push_back". */
export function withoutTemplates(name: string): string {
  let depth = 0;
  let brief = "";
  for (const [piece] of name.matchAll(/operator *(?:<=>|<<=?|>>=?|->|[<>]=?)|->|[<>]|[^<>o-]+|./gs)) {
    if (piece === "<" && !depth++) brief += "<…";
    if (piece === ">" && --depth < 0) return name;
    if (!depth) brief += piece;
  }
  // Rust's "<Vec<T> as Drop>::drop" would lose its subject.
  return depth || name.startsWith("<") ? name : brief;
}
