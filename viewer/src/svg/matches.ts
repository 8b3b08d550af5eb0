/** What a search finds, among all the boxes and not only those on show. */
import { searchPattern } from "../rules/search";
import { Graph } from "./data";
import { appendSvg, byId } from "./dom";
import { MARGIN, Scene, picture, spanOf } from "./scene";

export interface Matches {
  has: (box: number) => boolean;
  /** Those that lie within no other match, the widest first. */
  outermost: number[];
  /** The share that they cover, in words. */
  share: string;
}

const narrowMatches = picture.insertBefore(appendSvg(picture, "path", { id: "narrow-matches" }), byId("legend"));

export function findMatches(graph: Graph, query: string): Matches {
  const pattern = searchPattern(query);
  const looks = new Set(query ? graph.looks.filter(({ name }) => pattern.test(name)) : []);
  const has = (box: number) => box > 0 && looks.has(graph.lookOf(box));
  const outermost = [];
  for (let box = 1; looks.size && box < graph.widths.length; box = has(box) ? graph.ends[box] : box + 1) {
    if (has(box)) outermost.push(box);
  }
  outermost.sort((a, b) => graph.widths[b] - graph.widths[a]);
  const percent = outermost.reduce((sum, box) => sum + (100 * graph.widths[box]) / graph.widths[0], 0);
  const bound = graph.isPruned || graph.omitted.some((name) => pattern.test(name)) ? "at least " : "";
  const whole = byId("frames").classList.contains("differential") ? " of the width" : "";
  return { has, outermost, share: query && `Matched: ${bound}${percent.toFixed(2)}%${whole}` };
}

/** A match without an element of its own gets at least a pixel, in the last row if it lies beyond that. */
export function markMatches(graph: Graph, { target, rows, boxOfGroup }: Scene, matches: Matches): void {
  for (const [group, box] of boxOfGroup) group.classList.toggle("match", matches.has(box));
  const drawn = new Set(boxOfGroup.values());
  const markedUpTo: number[] = [];
  let marks = "";
  for (let box = target; matches.outermost.length && box < graph.ends[target]; box++) {
    const depth = Math.min(graph.depths[box], rows.length - 1);
    if (!matches.has(box) || drawn.has(box)) continue;
    const [start, width] = spanOf(graph, target, box);
    const left = Math.max(Math.floor(start), markedUpTo[depth] ?? 0);
    const pixels = Math.ceil(start + width) - left;
    if (pixels <= 0) continue;
    markedUpTo[depth] = left + pixels;
    marks += `M${MARGIN + left} ${rows[depth].top}h${pixels}v${Math.max(rows[depth].height - 1, 1)}h${-pixels}z`;
  }
  narrowMatches.setAttribute("d", marks);
}
