/**
 * Fills boxes. A dense chart has tens of thousands, and a call to the canvas for each would take most of a
 * frame. So each row is written as one line of pixels, which is then stretched to the row's height.
 */
import { Box } from "../layout/viewport";
import { Pen, penOf } from "./surface";

/** Narrower boxes have no gap after them. */
export const LEAST_SEPARATED_WIDTH = 4;

const lines = penOf(document.createElement("canvas"));
const probe = penOf(document.createElement("canvas"), { willReadFrequently: true });
const pixels = new Map<string, number>();

function learnPixel(colour: string): number {
  probe.fillStyle = colour;
  probe.fillRect(0, 0, 1, 1);
  const [pixel] = new Int32Array(probe.getImageData(0, 0, 1, 1).data.buffer);
  pixels.set(colour, pixel);
  return pixel;
}

/** The boxes' edges must be whole pixels, and no box may lie wholly above the canvas. */
export function fillBoxes<Subject>(
  pen: Pen,
  boxes: Box<Subject>[],
  height: number,
  colourOf: (subject: Subject) => string,
): void {
  const { clientWidth, clientHeight } = pen.canvas;
  // Rows are at least `height` apart, so each has a line of its own.
  const lineAt = (y: number) => Math.floor(y / height) + 2;
  const image = new ImageData(clientWidth, lineAt(clientHeight) + 1);
  const words = new Int32Array(image.data.buffer);
  const tops = new Float64Array(image.height).fill(NaN);
  for (const { x, y, width, subject } of boxes) {
    const colour = colourOf(subject);
    const pixel = pixels.get(colour) ?? learnPixel(colour);
    const line = lineAt(y);
    const end = line * clientWidth + x + (width < LEAST_SEPARATED_WIDTH ? width : width - 1);
    for (let at = line * clientWidth + x; at < end; at++) words[at] = pixel;
    tops[line] = y;
  }
  Object.assign(lines.canvas, { width: image.width, height: image.height });
  lines.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  tops.forEach(
    (y, line) => isNaN(y) || pen.drawImage(lines.canvas, 0, line, clientWidth, 1, 0, y, clientWidth, height),
  );
}
