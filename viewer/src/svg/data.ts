/** Every box of the graph, as src/render/svg/data.c packed it. */
import { unpackBytes } from "../data/numbers";
import { byId } from "./dom";

/** What many boxes have in common. */
export interface Look {
  name: string;
  fill: string;
  outline: string;
  classes: string;
  origin: string;
}

export interface Row {
  top: number;
  height: number;
}

/** A box is an index into these. Each comes before its callees, and those run from left to right. */
export interface Graph {
  depths: Uint32Array;
  parents: Int32Array;
  /** One past its last descendant. */
  ends: Uint32Array;
  starts: Float64Array;
  widths: Float64Array;
  lookOf: (box: number) => Look;
  /** What follows the name in a tooltip. */
  captionOf: (box: number) => string;
  looks: Look[];
  /** The names of boxes that were left out. If it is pruned, there are more. */
  omitted: string[];
  isPruned: boolean;
  /** Of the plain image: its rows by depth, and the boxes that have elements. */
  rows: Row[];
  drawn: number[];
}

const unpack = (id: string) => unpackBytes(byId(id).textContent);

/** Gives the function that reads the next LEB128 number. */
function numberReader(bytes: Uint8Array): () => number {
  let at = 0;
  return () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (!(bytes[at++] & 128)) return value;
    }
  };
}

function readColumn(next: () => number, length: number): Uint32Array {
  const column = new Uint32Array(length);
  for (let i = 0; i < length; i++) column[i] = next();
  return column;
}

/** 0 stands for one more than the highest so far. */
function readIds(next: () => number, length: number): Uint32Array {
  const ids = readColumn(next, length);
  for (let i = 0, nextNew = 0; i < length; i++) {
    ids[i] = ids[i] ? ids[i] - 1 : nextNew;
    nextNew = Math.max(nextNew, ids[i] + 1);
  }
  return ids;
}

function placeBoxes(climbs: Uint32Array, widths: Float64Array, gapBefore: (box: number) => number) {
  const count = climbs.length;
  const [depths, parents] = [new Uint32Array(count), new Int32Array(count)];
  const [ends, starts] = [new Uint32Array(count).fill(count), new Float64Array(count)];
  const open: number[] = [];
  const nextStarts = [0];
  for (let box = 0; box < count; box++) {
    for (let climbed = 0; climbed < climbs[box]; climbed++) ends[open.pop() ?? 0] = box;
    const depth = (depths[box] = open.length);
    parents[box] = depth ? open[depth - 1] : -1;
    starts[box] = nextStarts[depth + 1] = nextStarts[depth] + gapBefore(box);
    nextStarts[depth] = starts[box] + widths[box];
    open.push(box);
  }
  return { depths, parents, ends, starts, widths };
}

export async function readGraph(): Promise<Graph> {
  const [textBytes, numberBytes] = await Promise.all([unpack("texts"), unpack("numbers")]);
  const texts = new TextDecoder().decode(textBytes).split("\0");
  const next = numberReader(numberBytes);
  const [lookCount, figureCount, boxCount, isPruned] = readColumn(next, 4);
  const looks = Array.from({ length: lookCount }, (_, id) => {
    const [outline, classes, origin] = texts.slice(2 * lookCount + 3 * id, 2 * lookCount + 3 * id + 3);
    return { name: texts[id], fill: texts[lookCount + id], outline, classes, origin };
  });
  const figuresAt = 5 * lookCount;
  const figureWidths = Float64Array.from({ length: figureCount }, (_, id) => Number(texts[figuresAt + 2 * id + 1]));

  const climbs = readColumn(next, boxCount);
  const [lookIds, figureIds] = [readIds(next, boxCount), readIds(next, boxCount)];
  const gaps = readColumn(next, boxCount);
  const widths = new Float64Array(boxCount).map((_, box) => figureWidths[figureIds[box]]);
  const rows = Array.from({ length: next() }, () => ({ top: next(), height: next() }));
  let lastDrawn = 0;
  return {
    ...placeBoxes(climbs, widths, (box) => (gaps[box] ? figureWidths[gaps[box] - 1] : 0)),
    lookOf: (box) => looks[lookIds[box]],
    captionOf: (box) => texts[figuresAt + 2 * figureIds[box]] + looks[lookIds[box]].origin,
    looks,
    omitted: texts.slice(figuresAt + 2 * figureCount, -1),
    isPruned: Boolean(isPruned),
    rows,
    drawn: Array.from({ length: next() }, () => (lastDrawn += next())),
  };
}
