/** Paints what lies along time besides frames: the axis, the headings of tracks, and activity. */
import { Activity } from "../data/activity";
import { formatMoment } from "../data/format";
import { Interval } from "../data/selection";
import { AXIS_HEIGHT, HEADING_HEIGHT } from "../layout/timeline";
import { Box, ROW_HEIGHT, ticks, toPixels } from "../layout/viewport";
import { Palette } from "./palette";
import { FONT, Pen } from "./surface";

export function paintAxis(pen: Pen, window: Interval, width: number, palette: Palette): void {
  const { places, step } = ticks(window, width);
  pen.fillStyle = palette.background;
  pen.fillRect(0, 0, width, AXIS_HEIGHT);
  for (const place of places) {
    const x = Math.round(toPixels({ window, width }, place));
    pen.fillStyle = palette.rule;
    pen.fillRect(x, 4, 1, AXIS_HEIGHT - 4);
    pen.fillStyle = palette.faintText;
    const label = formatMoment(place, step);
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
      const y = height - (costAt(step) > 0 ? Math.max((costAt(step) / peak) * height, 1) : 0);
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
