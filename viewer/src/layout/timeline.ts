/** Lays out lanes by asking what ran in each column of pixels, so the number of samples hardly matters. */
import { Lane, NOTHING, lastBefore } from "../data/lanes";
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

/**
 * One box: a stretch of time in a function. `item`, `first` and `last` are as in Lane. It takes in any
 * interruptions that are narrower than a pixel.
 */
export interface Stretch {
  lane: Lane;
  path: number;
  item: number;
  first: number;
  last: number;
}

/** Leaves out the lanes that have nothing to show. */
export function stackTracks(lanes: Lane[]): Track[] {
  let bottom = AXIS_HEIGHT;
  return lanes.flatMap((lane) => {
    if (!lane.rowCount) return [];
    const top = bottom;
    bottom += HEADING_HEIGHT + lane.rowCount * ROW_HEIGHT + LANE_GAP;
    return { lane, top, bottom };
  });
}

/** Where a track has the row of an item. */
export function rowTop({ top, lane }: Track, item: number): number {
  return top + HEADING_HEIGHT + (lane.depthOf(item) - 1) * ROW_HEIGHT;
}

/** The top of the first row from `y` on, downwards or with -1 upwards; or of the last row that way. */
export function rowNear(tracks: Track[], y: number, direction: number): number {
  const firstRow = ({ top }: Track) => top + HEADING_HEIGHT;
  const lastRow = ({ bottom }: Track) => bottom - LANE_GAP - ROW_HEIGHT;
  const inOrder = direction > 0 ? tracks : [...tracks].reverse();
  const track = inOrder.find((each) => (direction > 0 ? lastRow(each) >= y : firstRow(each) <= y)) ?? inOrder.at(-1);
  if (!track) return y;
  const rows = Math.ceil((Math.max(Math.min(y, lastRow(track)), firstRow(track)) - firstRow(track)) / ROW_HEIGHT);
  return firstRow(track) + rows * ROW_HEIGHT;
}

export function tracksInView(tracks: Track[], { top, height }: Viewport): Track[] {
  return tracks.filter((track) => track.bottom > top && track.top < top + height);
}

/** Adds the track's boxes to `boxes`. */
export function layOutTrack(boxes: Box<Stretch>[], { lane, top }: Track, viewport: Viewport): void {
  const { window, width, height } = viewport;
  const firstRowY = top + HEADING_HEIGHT - viewport.top;
  const depthOf = (item: number) => (item === NOTHING ? 0 : lane.depthOf(item));
  // The boxes that reach the present column, the outermost first.
  const open: Box<Stretch>[] = [];
  let previous = -1;
  const closeDownTo = (depth: number, x: number) => {
    for (let box; open.length > depth && (box = open.pop());) {
      box.width = x - box.x;
      box.subject.last = previous;
      if (box.y > -ROW_HEIGHT) boxes.push(box);
    }
  };
  const deepest = Math.max(Math.ceil((height - firstRowY) / ROW_HEIGHT), 0);
  const entered: number[] = [];
  for (let x = 0, started = lastBefore(lane, window.from); x < width; x++) {
    const from = placeAt(window, x / width);
    const to = placeAt(window, (x + 1) / width);
    const atEdge = started;
    started = lastBefore(lane, to, atEdge);
    const last = lane.standingFor(atEdge, started, from, to);
    let item = lane.itemAt(last, from);
    for (; item !== NOTHING && open[depthOf(item) - 1]?.subject.item !== item; item = lane.outer(item)) {
      if (depthOf(item) <= deepest) entered.push(item);
    }
    closeDownTo(depthOf(item), x);
    for (let next; (next = entered.pop()) !== undefined;) {
      const subject = { lane, path: lane.pathOf(next), item: next, first: last, last };
      open.push({ x, y: firstRowY + open.length * ROW_HEIGHT, width: 0, subject });
    }
    previous = last;
  }
  closeDownTo(0, width);
}
