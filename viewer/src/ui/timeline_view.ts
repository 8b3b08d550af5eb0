/** The timeline: a flame chart for each thread, on one axis. */
import { formatMoment, formatTime } from "../data/format";
import { extentOfAll, makeLane } from "../data/lanes";
import { derived } from "../data/memo";
import { Interval } from "../data/selection";
import { Looks, paintFrames } from "../draw/frames";
import { Pen } from "../draw/surface";
import { paintAxis, paintHeading } from "../draw/time";
import { HEADING_HEIGHT, Stretch, layOutTrack, stackTracks, tracksInView } from "../layout/timeline";
import { Box, ROW_HEIGHT, Viewport } from "../layout/viewport";
import { callJumps, openMenu } from "./actions";
import { Chart } from "./chart";
import { Context, View } from "./context";
import { facts, heading } from "./details";
import { Child, div, fill, span } from "./dom";
import { legend } from "./legend";
import { intervalOf } from "./state";

const LEAST_NANOSECONDS = 10;
/** Browsers limit how often the URL may change. */
const SETTLING_MILLISECONDS = 250;

const endsOf = ({ from, to }: Interval) => [Math.floor(from), Math.ceil(to)];

export class TimelineView extends Chart<Stretch> implements View {
  private readonly bar = div("bar");
  readonly element = div("view timeline", this.bar, this.scroller);
  private settling = 0;
  private revealed: readonly number[] = [];

  /** Times and weights cannot share an axis, so samples without times are shown only if no others are. */
  private readonly series = derived(
    () => [this.context.model.series(), this.isTimed],
    (all, isTimed) => all.filter(({ time, isBaseline }) => !isBaseline && Boolean(time) === isTimed),
  );
  private readonly tracks = derived(
    () => [this.series(), this.context.model.paths()],
    (all, paths) =>
      stackTracks(
        all.map((each) => makeLane(this.context.profile, paths, each)),
        paths,
      ),
  );

  constructor(context: Context) {
    super(context, LEAST_NANOSECONDS);
  }

  private get isTimed(): boolean {
    return this.context.model.timedSeries().some(({ isBaseline }) => !isBaseline);
  }

  controls(): Child[] {
    return callJumps(this.context, this.context.state.selected);
  }

  render(): void {
    const { state, profile, model } = this.context;
    clearTimeout(this.settling);
    const whole = this.isTimed ? model.timeExtent() : extentOfAll(profile, this.series());
    const extent = intervalOf(state.range) ?? whole;
    const hint = this.isTimed
      ? "Scroll to zoom, drag to move."
      : "These samples have no times, so they are in the order of the input.";
    const side = profile.about.isDiff ? "This is the profile after the change. " : "";
    fill(this.bar, span("hint", side + hint), div("legend", ...legend(this.context, false)));
    this.show(extent, intervalOf(state.window) ?? extent, this.tracks().at(-1)?.bottom ?? 0);
    if (state.reveal !== this.revealed) this.revealCall((this.revealed = state.reveal));
  }

  override press(key: string): boolean {
    if (key === "0") this.context.store.set({ window: [] });
    else if (key === "ArrowUp" || key === "ArrowDown")
      this.scroller.scrollTop += (key === "ArrowUp" ? -3 : 3) * ROW_HEIGHT;
    else return super.press(key === "ArrowLeft" ? "a" : key === "ArrowRight" ? "d" : key);
    return true;
  }

  protected override moveTo(window: Interval): void {
    super.moveTo(window);
    clearTimeout(this.settling);
    const remember = () => this.element.isConnected && this.context.store.amend({ window: endsOf(this.window) });
    this.settling = setTimeout(remember, SETTLING_MILLISECONDS);
  }

  protected paint(pen: Pen, viewport: Viewport): Box<Stretch>[] {
    const palette = this.context.palette();
    const tracks = tracksInView(this.tracks(), viewport);
    const boxes: Box<Stretch>[] = [];
    for (const track of tracks) layOutTrack(boxes, track, this.context.model.paths(), viewport);
    paintFrames(pen, boxes, this.looks(), palette);
    for (const { lane, top } of tracks)
      paintHeading(pen, lane.series.thread.label, top - viewport.top, viewport.width, palette);
    if (this.isTimed) paintAxis(pen, viewport.window, viewport.width, palette);
    return boxes;
  }

  protected describe({ lane, path, item, last }: Stretch): Child[] {
    const { symbol, traits } = this.context.model.paths();
    const { from, to } = lane.extentOf(item, last);
    const { series } = lane;
    const isExact = series.traced && !series.inexact[item];
    const figures = this.isTimed
      ? [
          ["Duration", (isExact ? "" : "≈ ") + formatTime(to - from)],
          ["Start", formatMoment(from, (to - from) / 100)],
        ]
      : [["Weight", this.context.figures.cost(to - from)]];
    return [...heading(this.context, symbol[path], traits[path]), facts(...figures, ["Thread", series.thread.label])];
  }

  protected click({ lane, path, item, last }: Stretch): void {
    this.context.store.set({
      selected: this.context.model.paths().symbol[path],
      window: endsOf(lane.extentOf(item, last)),
    });
  }

  protected openMenu(event: MouseEvent, stretch: Stretch | undefined): void {
    openMenu(this.context, event, this.context.model.paths().symbol[stretch?.path ?? 0]);
  }

  private revealCall([thread, call]: readonly number[]): void {
    const track = this.tracks().find(({ lane }) => lane.series.thread.id === thread);
    if (track)
      this.reveal(
        track.top + HEADING_HEIGHT + (this.context.model.paths().depth[track.lane.pathOf(call)] - 1) * ROW_HEIGHT,
      );
  }

  private looks(): Looks<Stretch> {
    const { profile, state, model } = this.context;
    const { symbol, traits } = model.paths();
    const colourOf = this.context.frameColours();
    return {
      colour: ({ path }) => colourOf(symbol[path]),
      name: ({ path }) => profile.symbols[symbol[path]].name,
      traits: ({ path }) => traits[path],
      isOutlined: ({ path }) => symbol[path] === state.selected,
    };
  }
}
