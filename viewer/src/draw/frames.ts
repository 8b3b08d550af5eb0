/** Paints the boxes of a flame graph or a timeline. */
import { INLINED, KIND_MASK, MARKER } from "../data/profile";
import { Box, ROW_HEIGHT } from "../layout/viewport";
import { LEAST_SEPARATED_WIDTH, fillBoxes } from "./fills";
import { fitLabel } from "./labels";
import { Palette } from "./palette";
import { FONT, Pen } from "./surface";

const BOX_HEIGHT = ROW_HEIGHT - 1;
const PADDING = 4;
const LEAST_LABELLED_WIDTH = 28;
const HATCH_SPACING = 7;

/** How a view wants its subjects to look. */
export interface Looks<Subject> {
  colour(subject: Subject): string;
  name(subject: Subject): string;
  traits(subject: Subject): number;
  isOutlined(subject: Subject): boolean;
  /** It was only in the "before" profile of a diff. */
  hasVanished?(subject: Subject): boolean;
}

function hatch(pen: Pen, { x, y, width }: Box<unknown>): void {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, width, BOX_HEIGHT);
  pen.clip();
  pen.beginPath();
  for (let at = x - BOX_HEIGHT; at < x + width; at += HATCH_SPACING) {
    pen.moveTo(at, y + BOX_HEIGHT);
    pen.lineTo(at + BOX_HEIGHT, y);
  }
  Object.assign(pen, { strokeStyle: "white", globalAlpha: 0.5, lineWidth: 2 });
  pen.stroke();
  pen.restore();
}

/** An inlined frame is joined to its caller, by a dashed line in place of the gap. */
function markInlined(pen: Pen, { x, y, width }: Box<unknown>, palette: Palette): void {
  pen.save();
  pen.setLineDash([2, 2]);
  Object.assign(pen, { strokeStyle: palette.text, globalAlpha: 0.45 });
  pen.beginPath();
  pen.moveTo(x, y - 0.5);
  pen.lineTo(x + width - 1, y - 0.5);
  pen.stroke();
  pen.restore();
}

function decorate<Subject>(pen: Pen, box: Box<Subject>, looks: Looks<Subject>, palette: Palette): void {
  const { x, y, width, subject } = box;
  const traits = looks.traits(subject);
  const isDimmed = looks.colour(subject) === palette.dimmed;
  if (!isDimmed && ((traits & KIND_MASK) === MARKER || looks.hasVanished?.(subject))) hatch(pen, box);
  if (traits & INLINED) markInlined(pen, box, palette);
  if (looks.isOutlined(subject)) pen.strokeRect(x + 0.75, y + 0.75, width - 2.5, BOX_HEIGHT - 1.5);
}

function label<Subject>(pen: Pen, boxes: Box<Subject>[], looks: Looks<Subject>, palette: Palette): void {
  for (const { x, y, width, subject } of boxes) {
    pen.fillStyle = palette.labelOn(looks.colour(subject));
    pen.fillText(fitLabel(looks.name(subject), width - 2 * PADDING), x + PADDING, y + ROW_HEIGHT / 2);
  }
}

export function paintFrames<Subject>(pen: Pen, boxes: Box<Subject>[], looks: Looks<Subject>, palette: Palette): void {
  fillBoxes(pen, boxes, BOX_HEIGHT, looks.colour);
  pen.strokeStyle = palette.text;
  const separated = boxes.filter(({ width }) => width >= LEAST_SEPARATED_WIDTH);
  for (const box of separated) decorate(pen, box, looks, palette);
  const labelled = separated.filter(({ width }) => width >= LEAST_LABELLED_WIDTH);
  const isInlined = ({ subject }: Box<Subject>) => looks.traits(subject) & INLINED;
  label(
    pen,
    labelled.filter((box) => !isInlined(box)),
    looks,
    palette,
  );
  pen.font = `italic ${FONT}`;
  label(pen, labelled.filter(isInlined), looks, palette);
  pen.font = FONT;
}
