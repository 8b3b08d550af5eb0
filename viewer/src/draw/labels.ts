/** Fits names to a width in pixels, by the rule for columns. */
import { entry } from "../data/arrays";
import { fitName, textWidth } from "../rules/names";
import { FONT, penOf } from "./surface";

/** A shorter label says nothing. */
const LEAST_COLUMNS = 3;
/** No letter of the font is much narrower. */
const NARROW_LETTER_WIDTH = 5;
/** A table's text is this much larger than a chart's. */
const CELL_FONT_SCALE = 13 / 12;
const LEAST_CELL_ROOM = 80;

const ruler = Object.assign(penOf(document.createElement("canvas")), { font: FONT });
const letterWidths = new Map<string, number>();
/** For each name, and each number of columns that it has been fitted to. */
const fitted = new Map<string, Map<number, { text: string; width: number }>>();

function widthOf(text: string): number {
  let width = 0;
  for (const letter of text) width += entry(letterWidths, letter, () => ruler.measureText(letter).width);
  return width;
}

export function fitLabel(name: string, room: number): string {
  const forms = entry(fitted, name, () => new Map([[Infinity, { text: name, width: widthOf(name) }]]));
  for (let columns = Infinity; columns >= LEAST_COLUMNS;) {
    const { text, width } = entry(forms, columns, () => {
      const text = fitName(name, columns);
      return { text, width: widthOf(text) };
    });
    if (width <= room) return text;
    const tried = columns === Infinity ? room / NARROW_LETTER_WIDTH : (textWidth(text) * room) / width + 1;
    columns = Math.floor(Math.min(tried, columns - 1));
  }
  return "";
}

export function fitInCell(name: string, room: number): string {
  return fitLabel(name, Math.max(room, LEAST_CELL_ROOM) / CELL_FONT_SCALE);
}
