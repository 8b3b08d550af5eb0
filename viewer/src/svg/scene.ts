/** What is on show: the plain image, or one box's callees drawn anew across the whole width. */
import { fitName } from "../rules/names";
import { Graph, Row } from "./data";
import { appendSvg, byId, setAttributes } from "./dom";

/** These are as in src/render/svg. */
export const MARGIN = 10;
export const HEADER_HEIGHT = 74;
const CAUTION_LINE_HEIGHT = 16;
const caution = document.getElementById("caution");
const FOOTER_HEIGHT = 34 + CAUTION_LINE_HEIGHT * (caution?.childElementCount ?? 0);
const LEGEND_DROP = 12;
const LABEL_INSET = 3;
const FEWEST_COLUMNS = 3;
const CHARACTER_WIDTH = 0.602;
const BASELINE_DROP = 0.35;

const LEAST_VISIBLE_PIXELS = 0.25;
const LEAST_DRAWN_PIXELS = 2;

const frames = byId("frames");
const outline = byId("outline");
export const picture = frames.ownerSVGElement as SVGSVGElement;
export const pictureWidth = picture.viewBox.baseVal.width;
export const fullWidth = pictureWidth - 2 * MARGIN;
export const isIcicle = frames.classList.contains("icicle");
const plainHeight = picture.viewBox.baseVal.height;
const rowHeight = Number(frames.dataset.rowHeight);
const fontSize = Number(frames.getAttribute("font-size"));

export interface Scene {
  /** The box that fills the width. */
  target: number;
  rows: Row[];
  height: number;
  boxOfGroup: Map<Element, number>;
  paths: Element[];
}

/** Where a box of the target's subtree lies, in pixels from the left margin. */
export function spanOf({ starts, widths }: Graph, target: number, box: number): [left: number, width: number] {
  const scale = fullWidth / widths[target];
  return [(starts[box] - starts[target]) * scale, widths[box] * scale];
}

export function plainScene({ rows, drawn }: Graph): Scene {
  const boxOfGroup = new Map(Array.from(frames.children, (group, i) => [group, drawn[i]]));
  return { target: 0, rows, height: plainHeight, boxOfGroup, paths: [...outline.children] };
}

function drawBox(parent: Node, graph: Graph, box: number, [left, width]: number[], top: number): Element {
  const { name, fill, classes } = graph.lookOf(box);
  const columns = (width - 2 * LABEL_INSET) / (CHARACTER_WIDTH * fontSize);
  const label = columns >= Math.min(FEWEST_COLUMNS, name.length) ? fitName(name, columns) : "";
  const group = appendSvg(parent, "g", { class: label ? `${classes} labelled` : classes });
  appendSvg(group, "title").textContent = name + graph.captionOf(box);
  appendSvg(group, "rect", { x: MARGIN + left, y: top, width, height: rowHeight - 1, fill });
  const y = top + Math.round((rowHeight - 1) / 2 + BASELINE_DROP * fontSize);
  if (label) appendSvg(group, "text", { x: MARGIN + left + LABEL_INSET, y }).textContent = label;
  return group;
}

function visibleBoxes(graph: Graph, target: number): number[] {
  const least = (graph.widths[target] * LEAST_VISIBLE_PIXELS) / fullWidth;
  const boxes = [];
  for (let box = target; box < graph.ends[target]; ) {
    if (graph.widths[box] >= least) boxes.push(box++);
    else box = graph.ends[box];
  }
  return boxes;
}

/** All rows have their full height here, and the picture grows as it must. */
export function zoomedScene(graph: Graph, target: number): Scene {
  const boxes = visibleBoxes(graph, target);
  const rowCount = boxes.reduce((count, box) => Math.max(count, graph.depths[box] + 1), 0);
  const height = Math.max(plainHeight, HEADER_HEIGHT + rowCount * rowHeight + FOOTER_HEIGHT);
  const rows = Array.from({ length: rowCount }, (_, depth) => ({
    top: isIcicle ? HEADER_HEIGHT + depth * rowHeight : height - FOOTER_HEIGHT - (depth + 1) * rowHeight,
    height: rowHeight,
  }));
  const parent = document.createDocumentFragment();
  const boxOfGroup = new Map<Element, number>();
  for (let box = graph.parents[target]; box >= 0; box = graph.parents[box]) {
    const group = drawBox(parent, graph, box, [0, fullWidth], rows[graph.depths[box]].top);
    group.classList.add("caller");
    boxOfGroup.set(group, box);
  }
  const strokes = new Map<string, string>();
  for (const box of boxes) {
    const [left, width] = spanOf(graph, target, box);
    const { top } = rows[graph.depths[box]];
    const colour = graph.lookOf(box).outline;
    const pixels = Math.round(left + width) - Math.round(left);
    if (width >= LEAST_DRAWN_PIXELS) {
      boxOfGroup.set(drawBox(parent, graph, box, [left, width], top), box);
    } else if (pixels) {
      const stroke = `M${MARGIN + Math.round(left)} ${top + (rowHeight - 1) / 2}h${pixels}`;
      strokes.set(colour, (strokes.get(colour) ?? "") + stroke);
    }
  }
  const paths = [...strokes].map(([stroke, d]) => appendSvg(parent, "path", { stroke, "stroke-width": rowHeight - 1, d }));
  return { target, rows, height, boxOfGroup, paths };
}

function setChildren(parent: Element, children: Iterable<Element>): void {
  parent.replaceChildren();
  for (const child of children) parent.appendChild(child);
}

export function showScene({ height, boxOfGroup, paths }: Scene): void {
  setChildren(frames, boxOfGroup.keys());
  setChildren(outline, paths);
  setAttributes(picture, { height, viewBox: `0 0 ${pictureWidth} ${height}` });
  setAttributes(byId("legend"), { transform: `translate(0 ${height - FOOTER_HEIGHT + LEGEND_DROP})` });
  caution?.setAttribute("transform", `translate(0 ${height - plainHeight})`);
}

/** The box at a point of the picture, even one that is only part of the outline. */
export function boxAt(graph: Graph, { target, rows }: Scene, { x, y }: DOMPoint): number | undefined {
  const depth = rows.findIndex(({ top, height }) => y >= top && y < top + height);
  let widest: number | undefined;
  for (let box = target; box < graph.ends[target]; ) {
    const [left, width] = spanOf(graph, target, box);
    const isNear = x - MARGIN >= left - 1 && x - MARGIN <= left + width + 1;
    const isInRow = isNear && graph.depths[box] === depth;
    if (isInRow && (widest === undefined || graph.widths[box] > graph.widths[widest])) widest = box;
    box = isNear && graph.depths[box] < depth ? box + 1 : graph.ends[box];
  }
  return widest;
}
