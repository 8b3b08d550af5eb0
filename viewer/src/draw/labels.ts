/** Shortens names to fit their boxes. */
import { entry } from "../data/arrays";
import { withoutTemplates } from "../data/format";
import { Pen } from "./surface";

const widths = new Map<string, number>();
const briefNames = new Map<string, string[]>();

function widthOf(pen: Pen, character: string): number {
  return entry(widths, character, () => pen.measureText(character).width);
}

/** How many UTF-16 units of the text fit, in whole characters. */
function fittingLength(pen: Pen, text: string, room: number): number {
  let length = 0;
  for (const character of text) {
    if ((room -= widthOf(pen, character)) < 0) break;
    length += character.length;
  }
  return length;
}

/** The name, then without its template arguments, then also without its outer scopes. */
function formsOf(name: string): string[] {
  const brief = withoutTemplates(name);
  const scopes = brief.split("::");
  return [name, brief, ...[2, 1].filter((kept) => kept < scopes.length).map((kept) => scopes.slice(-kept).join("::"))];
}

export function fitLabel(pen: Pen, name: string, room: number): string {
  const forms = entry(briefNames, name, () => formsOf(name));
  const whole = forms.find((form) => fittingLength(pen, form, room) === form.length);
  if (whole !== undefined) return whole;
  const shortest = forms[forms.length - 1];
  const length = fittingLength(pen, shortest, room - widthOf(pen, "…"));
  return length > 2 ? `${shortest.slice(0, length)}…` : "";
}
