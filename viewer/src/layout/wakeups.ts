/** The arrows of a timeline, each from the track of a waker to that of the thread that it woke. */
import { countBelow } from "../data/arrays";
import { Thread } from "../data/profile";
import { Wakeups } from "../data/wakeups";
import { HEADING_HEIGHT, Track } from "./timeline";
import { Viewport, placeAt, toPixels } from "./viewport";

/** In a track, closer wakeups are left out until the reader zooms in. */
const LEAST_SPACING = 24;
const MOST_ARROWS = 300;

/** In pixels from the corner of the viewport. Either end may lie outside. */
export interface Arrow {
  x: number;
  fromY: number;
  toY: number;
}

/** Those that start or end in one of the tracks in view. They run from one track's heading to the other's. */
export function layOutWakeups(tracks: Track[], inView: Track[], wakeups: Wakeups, viewport: Viewport): Arrow[] {
  const trackOf = new Map<Thread | null, Track>(tracks.map((track) => [track.lane.series.thread, track]));
  const middleOf = ({ top }: Track) => top + HEADING_HEIGHT / 2 - viewport.top;
  const arrows: Arrow[] = [];
  for (const track of new Set([...inView, ...tracks])) {
    const series = wakeups.of(track.lane.series.thread);
    const time = series?.time;
    if (!series || !time || arrows.length > MOST_ARROWS) continue;
    for (let i = countBelow(time, viewport.window.from); time[i] <= viewport.window.to;) {
      const x = Math.round(toPixels(viewport, time[i]));
      const waker = trackOf.get(wakeups.waker(series, i).thread);
      const isShown = waker && waker !== track && (inView.includes(waker) || inView.includes(track));
      if (isShown) arrows.push({ x, fromY: middleOf(waker), toY: middleOf(track) });
      i = countBelow(time, placeAt(viewport.window, (x + (isShown ? LEAST_SPACING : 1)) / viewport.width), i + 1);
    }
  }
  return arrows;
}
