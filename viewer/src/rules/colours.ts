/**
 * The colours of boxes, as "#rrggbb". A function's depends on its name and kind alone, so it is the same in
 * every view and profile. src/render/colour.c is the same rule, and tests/rules.tsv has the examples.
 */

/** Of the text on any box, in either theme. */
export const LABEL_COLOUR = "#14161a";
/** Of what a search has found. */
export const MATCH_COLOUR = "#ee82f8";

/** The first hue, how far the hues reach, the saturation and the least lightness. */
const SHADES = {
  native: [6, 40, 90, 65],
  kernel: [202, 22, 74, 70],
  jit: [95, 45, 52, 60],
  script: [256, 24, 66, 75],
  marker: [220, 0, 8, 78],
};
export type ColourKind = keyof typeof SHADES;

const LIGHTNESS_SPAN = 8;
const INLINED_LIGHTNESS = 82;
const DARK_PAGE_BRIGHTNESS = 0.88;

/** FNV-1a, with its bits mixed so that names that differ only at the end still look unlike. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(name)) hash = Math.imul(hash ^ byte, 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 16;
}

function fromChannels(channels: number[]): string {
  return `#${channels.map((channel) => Math.round(channel).toString(16).padStart(2, "0")).join("")}`;
}

function fromHsl(hue: number, saturation: number, lightness: number): string {
  const chroma = (saturation * Math.min(lightness, 100 - lightness)) / 100;
  const turns = [0, 8, 4].map((phase) => (phase + hue / 30) % 12);
  return fromChannels(turns.map((k) => 2.55 * (lightness - chroma * Math.max(-1, Math.min(k - 3, 9 - k, 1)))));
}

/** The name picks the shade. An inlined call is paler. */
export function frameColour(name: string, kind: ColourKind, inlined: boolean): string {
  const [hue, span, saturation, lightness] = SHADES[kind];
  const hash = kind === "marker" ? 0 : hashOf(name);
  const lighter = (LIGHTNESS_SPAN * (hash >> 8)) / 0xff;
  const shade = inlined ? INLINED_LIGHTNESS + lighter / 2 : lightness + lighter;
  return fromHsl(hue + (span * (hash & 0xff)) / 0xff, saturation, shade);
}

/** A box's colour with the glare taken off. Its label stays dark. */
export function onDarkPage(colour: string): string {
  return fromChannels([1, 3, 5].map((at) => DARK_PAGE_BRIGHTNESS * parseInt(colour.slice(at, at + 2), 16)));
}

/** A comparison has a fixed scale. This is the least change of each step, in percent of the cost before. */
export const CHANGE_STEP_PERCENTS = [0, 10, 25, 50];
const SHRINKAGE = ["#cfe0f5", "#accef7", "#85b7f5", "#5c9df2"];
const GROWTH = ["#f6d7d2", "#f9b9af", "#f8968a", "#f56e61"];
const UNCHANGED = "#dcdcdc";

/** From -4 to 4; 0 for noise and for no change. */
export function changeStep(before: number, after: number, isNoise: boolean): number {
  if (isNoise || before === after) return 0;
  const reached = CHANGE_STEP_PERCENTS.filter((least) => 100 * Math.abs(after - before) >= least * Math.abs(before));
  return after > before ? reached.length : -reached.length;
}

/** Red for growth, blue for shrinkage, and grey for step 0. */
export function changeColour(step: number): string {
  return step ? (step > 0 ? GROWTH : SHRINKAGE)[Math.abs(step) - 1] : UNCHANGED;
}
