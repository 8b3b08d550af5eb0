/** Paints what lies along time besides frames: the axis, the headings of tracks, and activity. */
import { Activity } from "../data/activity";
import { Clock } from "../data/clock";
import { Interval } from "../data/selection";
import { AXIS_HEIGHT, HEADING_HEIGHT } from "../layout/timeline";
import { Box, ROW_HEIGHT, toPixels } from "../layout/viewport";
import { Arrow } from "../layout/wakeups";
import { Palette } from "./palette";
import { FONT, Pen } from "./surface";

const TICK_SPACING = 110;
const LABEL_MARGIN = 24;
const ARROWHEAD = 10;

export function paintAxis(pen: Pen, window: Interval, width: number, clock: Clock, palette: Palette): void {
  const perPixel = (window.to - window.from) / width;
  const widest = pen.measureText(clock.format(window.to, TICK_SPACING * perPixel)).width + LABEL_MARGIN;
  const { places, step } = clock.ticks(window.from, window.to, Math.max(TICK_SPACING, widest) * perPixel);
  for (const place of places) {
    const x = Math.round(toPixels({ window, width }, place));
    pen.fillStyle = palette.rule;
    pen.fillRect(x, 4, 1, AXIS_HEIGHT - 4);
    pen.fillStyle = palette.faintText;
    const label = clock.format(place, step);
    if (x + 4 + pen.measureText(label).width <= width) pen.fillText(label, x + 4, AXIS_HEIGHT / 2);
  }
}

export function paintHeading(pen: Pen, text: string, y: number, width: number, palette: Palette): void {
  pen.fillStyle = palette.rule;
  pen.fillRect(0, y, width, 1);
  pen.fillStyle = palette.text;
  pen.font = `600 ${FONT}`;
  pen.fillText(text, 4, y + HEADING_HEIGHT / 2 + 1);
  pen.font = FONT;
}

/** Marks the box that the arrow keys are on. */
export function paintCursor(pen: Pen, { x, y, width }: Omit<Box<unknown>, "subject">, palette: Palette): void {
  pen.save();
  Object.assign(pen, { strokeStyle: palette.accent, lineWidth: 3 });
  pen.strokeRect(x, y, width, ROW_HEIGHT - 1);
  pen.restore();
}

/** A dot at the waker, and a point at the thread that it woke. */
export function paintArrows(pen: Pen, arrows: Arrow[], palette: Palette): void {
  for (const { x, fromY, toY } of arrows) {
    const back = Math.sign(fromY - toY) * ARROWHEAD;
    pen.fillStyle = palette.background;
    pen.fillRect(x - 1, fromY, 3, toY - fromY);
    pen.fillStyle = palette.text;
    pen.fillRect(x, fromY, 1, toY - fromY);
    pen.beginPath();
    pen.arc(x + 0.5, fromY, ARROWHEAD / 3, 0, 2 * Math.PI);
    pen.moveTo(x + 0.5, toY - back / 2);
    pen.lineTo(x + 0.5 - ARROWHEAD / 2, toY + back / 2);
    pen.lineTo(x + 0.5 + ARROWHEAD / 2, toY + back / 2);
    pen.fill();
  }
}

/** A line down from the peak of a graph, under a mark. */
export function paintPeak(pen: Pen, x: number, height: number, palette: Palette): void {
  pen.fillStyle = palette.text;
  pen.fillRect(Math.floor(x), 0, 1, height);
  pen.beginPath();
  pen.arc(Math.floor(x) + 0.5, 0, ARROWHEAD / 3, 0, 2 * Math.PI);
  pen.fill();
}

/** A cost of `peak` in one step fills the height. */
export interface StripScale {
  width: number;
  height: number;
  peak: number;
}

/** Waiting is stacked on running. */
export function paintActivity(pen: Pen, { running, waiting }: Activity, scale: StripScale, palette: Palette): void {
  const { width, height, peak } = scale;
  const area = (colour: string, costAt: (step: number) => number) => {
    pen.beginPath();
    pen.moveTo(0, height);
    for (let step = 0; step < running.length; step++) {
      const y = height - (costAt(step) > 0 ? Math.max(Math.min(costAt(step) / peak, 1) * height, 1) : 0);
      pen.lineTo((step * width) / running.length, y);
      pen.lineTo(((step + 1) * width) / running.length, y);
    }
    pen.lineTo(width, height);
    pen.fillStyle = colour;
    pen.fill();
  };
  area(palette.wait, (step) => running[step] + waiting[step]);
  area(palette.busy, (step) => running[step]);
}
