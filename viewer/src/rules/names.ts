/** Making a long name fit. src/render/name_fit.c is the same rule, and tests/rules.tsv has the examples. */

const GAP = "…";
const DEEPEST_KEPT = 3;
const SHORTEST_SCOPE = 4;

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{1f300}-\u{3fffd}]/u;
const COMBINING = /\p{Mn}/u;
/** The brackets of an operator's name, of an arrow or of a last scope such as ".<init>" open and close nothing. */
const PIECES = /operator[<>=-]*|->|(?<=\.)<[a-z]*>(?!\.)|[^<>()o-]+|./gs;
/** What follows a dot may still belong to the name before it, as in "libc.so.6" or "parse.cold". */
const SUFFIXES = "c|cc|cpp|cxx|h|hh|hpp|S|s|rs|go|py|js|ts|java|lua|rb|so|ko|tcc|cold|isra|part|constprop";
const SEPARATORS = new RegExp(`(?!^)(::|(?<!operator)/|\\.(?!$|\\d|(?:${SUFFIXES})(?![A-Za-z_])))`);
/** As in "convert parser.py:12". */
const PLACE = /(?!^) [^ ]*:\d+$/;

function columnsOf(character: string): number {
  return character < "\u0300" ? 1 : WIDE.test(character) ? 2 : COMBINING.test(character) ? 0 : 1;
}

/** In the columns of a terminal, or of any monospace font. */
export function textWidth(text: string): number {
  let width = 0;
  for (const character of text) width += columnsOf(character);
  return width;
}

function fittingStart(text: string, columns: number): string {
  let length = 0;
  for (const character of text) {
    if ((columns -= columnsOf(character)) < 0) break;
    length += character.length;
  }
  return text.slice(0, length);
}

/** For a sentence, not a name: as much of its start as fits, and "…" if that is not all. */
export function cutText(text: string, columns: number): string {
  const start = fittingStart(text, columns);
  return start === text || columns < 1 ? start : fittingStart(text, columns - 1) + GAP;
}

/**
 * The name without what lies within more than `kept` brackets. A leading bracket is not counted, since
 * Rust's "<Type as Trait>::method" says nothing without it.
 */
export function shallowName(name: string, kept: number): string {
  let inLeading = name.startsWith("<");
  let depth = 0;
  let shallow = "";
  for (const [piece] of name.matchAll(PIECES)) {
    if ((piece === ">" || piece === ")") && depth) depth--;
    if (depth - Number(inLeading) <= kept) shallow += piece;
    else if (!shallow.endsWith(GAP)) shallow += GAP;
    if (piece === "<" || piece === "(") depth++;
    inLeading &&= depth > 0;
  }
  return shallow;
}

function innermostScopes(name: string, columns: number): string {
  const parts = name.split(SEPARATORS); // with the separators at the odd places
  let width = textWidth(name);
  let at = -1;
  while (at + 2 < parts.length && width >= columns) {
    width -= textWidth((parts[at] ?? "") + parts[at + 1]);
    at += 2;
  }
  if (width >= columns) return cutText(parts[at + 1], columns);
  const scope = parts[at - 1];
  const dropsScope = at + 2 < parts.length || columns - width < Math.min(SHORTEST_SCOPE, textWidth(scope));
  return (dropsScope ? GAP : cutText(scope, columns - width)) + parts.slice(at).join("");
}

/**
 * At most `room` columns of a name. The first to go are the contents of template and parameter lists,
 * innermost first; then a place after the name; then namespaces or folders, from the left; then the end of the
 * class; then the class; then the end of the name itself.
 */
export function fitName(name: string, room: number): string {
  const columns = Math.max(Math.floor(room), 0);
  let text = name;
  for (let kept = DEEPEST_KEPT; kept >= 0 && textWidth(text) > columns; kept--) text = shallowName(name, kept);
  if (textWidth(text) > columns) text = text.replace(PLACE, "");
  return textWidth(text) > columns ? innermostScopes(text, columns) : text;
}
