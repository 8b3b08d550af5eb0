/** Costs as people read them. src/render/quantity.c is the same rule, and tests/rules.tsv has the examples. */

interface Scale {
  step: number;
  suffixes: string[];
}

export const TIMES: Scale = { step: 1000, suffixes: [" ns", " us", " ms", " s"] };
const SIZES: Scale = { step: 1024, suffixes: [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"] };
const COUNTS: Scale = { step: 1000, suffixes: ["", "k", "M", "G", "T", "P", "E"] };

/** With the factor that leads to the scale's first unit. */
const SHOWN_UNITS = new Map<string, [Scale, number]>([
  ["nanoseconds", [TIMES, 1]],
  ["microseconds", [TIMES, 1e3]],
  ["milliseconds", [TIMES, 1e6]],
  ["seconds", [TIMES, 1e9]],
  ["bytes", [SIZES, 1]],
]);

/** Three significant digits, in the largest unit that fits. */
function scaled(value: number, { step, suffixes }: Scale): string {
  if (!value) return "0";
  let magnitude = Math.abs(value);
  let steps = 0;
  for (; magnitude >= step - 0.5 && steps + 1 < suffixes.length; steps++) magnitude /= step;
  const decimals = !steps || magnitude >= 99.95 ? 0 : magnitude >= 9.995 ? 1 : 2;
  const rounded = Math.round(magnitude * 10 ** decimals) / 10 ** decimals;
  return (value < 0 ? "-" : "") + rounded.toFixed(decimals) + suffixes[steps];
}

export function formatTime(nanoseconds: number): string {
  return scaled(nanoseconds, TIMES);
}

/** Every digit. */
export function formatCount(value: number): string {
  return String(Number(value.toFixed(6)));
}

/** A duration or a size if the unit is one; else exact up to seven digits, and like "12.3G" beyond. */
export function formatCost(value: number, unit: string): string {
  const shown = SHOWN_UNITS.get(unit);
  if (shown) return scaled(value * shown[1], shown[0]);
  return Math.abs(value) < 1e7 ? formatCount(value) : scaled(value, COUNTS);
}

/** Whether `formatCost` already says what the unit is. */
export function showsUnit(unit: string): boolean {
  return SHOWN_UNITS.has(unit);
}
