/**
 * Three spaces meet here. The axis is weight in a flame graph and nanoseconds in a timeline; layouts turn it
 * into CSS pixels; and only draw/surface.ts knows of device pixels.
 */
import { Interval } from "../data/selection";

export const ROW_HEIGHT = 20;

/** What a chart shows: a window on the axis, `width` CSS pixels wide, and its content from `top` down. */
export interface Viewport {
  window: Interval;
  width: number;
  top: number;
  height: number;
}

/** A frame to draw, in CSS pixels from the corner of the viewport. */
export interface Box<Subject> {
  x: number;
  y: number;
  width: number;
  subject: Subject;
}

export function toPixels({ window, width }: Pick<Viewport, "window" | "width">, place: number): number {
  return ((place - window.from) / (window.to - window.from)) * width;
}

/** The place that lies this fraction of the way through an interval. */
export function placeAt({ from, to }: Interval, fraction: number): number {
  return from + (to - from) * fraction;
}

/** The window, moved or cut so that it lies within the extent. */
export function confine(window: Interval, extent: Interval): Interval {
  const length = Math.min(window.to - window.from, extent.to - extent.from);
  const from = Math.max(extent.from, Math.min(window.from, extent.to - length));
  return { from, to: from + length };
}

/** Magnifies by `factor`, down to a length of `least`. The place at `fraction` of the window stays put. */
export function magnify(window: Interval, factor: number, fraction: number, least: number): Interval {
  const length = Math.max((window.to - window.from) / factor, least);
  const from = placeAt(window, fraction) - length * fraction;
  return { from, to: from + length };
}

export function shift(window: Interval, fraction: number): Interval {
  return { from: placeAt(window, fraction), to: placeAt(window, 1 + fraction) };
}

export function boxAt<Subject>(boxes: Box<Subject>[], x: number, y: number): Box<Subject> | undefined {
  return boxes.find((box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + ROW_HEIGHT);
}
