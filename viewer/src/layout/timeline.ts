/** Lays out lanes by asking what ran in each column of pixels, so the number of samples hardly matters. */
import { Lane, NOTHING, lastBefore } from "../data/lanes";
import { Paths } from "../data/paths";
import { Box, ROW_HEIGHT, Viewport, placeAt } from "./viewport";

export const AXIS_HEIGHT = 22;
export const HEADING_HEIGHT = 24;
const LANE_GAP = 8;

/** A lane with its place in the content. Its heading comes first, and then its rows. */
export interface Track {
  lane: Lane;
  top: number;
  bottom: number;
}

/** One stretch of time in a function. `item` and `last` are as in Lane. */
export interface Stretch {
  lane: Lane;
  path: number;
  item: number;
  last: number;
}

function rowCount({ series }: Lane, { depth, ofStack, kept }: Paths): number {
  let rows = 0;
  for (const stack of series.stack) if (kept[stack] && depth[ofStack[stack]] > rows) rows = depth[ofStack[stack]];
  return rows;
}

/** Leaves out the lanes that have nothing to show. */
export function stackTracks(lanes: Lane[], paths: Paths): Track[] {
  let bottom = AXIS_HEIGHT;
  return lanes.flatMap((lane) => {
    const rows = rowCount(lane, paths);
    if (!rows) return [];
    const top = bottom;
    bottom += HEADING_HEIGHT + rows * ROW_HEIGHT + LANE_GAP;
    return { lane, top, bottom };
  });
}

export function tracksInView(tracks: Track[], { top, height }: Viewport): Track[] {
  return tracks.filter((track) => track.bottom > top && track.top < top + height);
}

/** Adds the track's boxes to `boxes`. */
export function layOutTrack(boxes: Box<Stretch>[], { lane, top }: Track, paths: Paths, viewport: Viewport): void {
  const { window, width, height } = viewport;
  const firstRowY = top + HEADING_HEIGHT - viewport.top;
  const depthOf = (item: number) => (item === NOTHING ? 0 : paths.depth[lane.pathOf(item)]);
  // The boxes that reach the present column, the outermost first.
  const open: Box<Stretch>[] = [];
  const closeDownTo = (depth: number, x: number) => {
    for (let box; open.length > depth && (box = open.pop());) {
      box.width = x - box.x;
      if (box.y > -ROW_HEIGHT) boxes.push(box);
    }
  };
  const deepest = Math.max(Math.ceil((height - firstRowY) / ROW_HEIGHT), 0);
  const entered: number[] = [];
  for (let x = 0, last = -1; x < width; x++) {
    last = lastBefore(lane, placeAt(window, (x + 1) / width), last);
    let item = lane.itemAt(last, placeAt(window, x / width));
    for (; item !== NOTHING && open[depthOf(item) - 1]?.subject.item !== item; item = lane.outer(item)) {
      if (depthOf(item) <= deepest) entered.push(item);
    }
    closeDownTo(depthOf(item), x);
    for (let next; (next = entered.pop()) !== undefined;) {
      const subject = { lane, path: lane.pathOf(next), item: next, last };
      open.push({ x, y: firstRowY + open.length * ROW_HEIGHT, width: 0, subject });
    }
  }
  closeDownTo(0, width);
}
