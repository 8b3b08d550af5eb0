/** The timeline: a flame chart for each thread, on one axis. */
import { breakDown } from "../../data/breakdown";
import { briefName, plural } from "../../data/format";
import { costOfPath, extentOfAll } from "../../data/lanes";
import { SampleSeries, Thread, isWait } from "../../data/profile";
import { Interval } from "../../data/selection";
import { Looks, paintFrames } from "../../draw/frames";
import { Pen } from "../../draw/surface";
import { paintArrows, paintAxis, paintCursor, paintHeading } from "../../draw/time";
import { AXIS_HEIGHT, Stretch, layOutTrack, rowNear, tracksInView } from "../../layout/timeline";
import { Box, ROW_HEIGHT, Viewport, boxAt } from "../../layout/viewport";
import { layOutWakeups } from "../../layout/wakeups";
import { formatTime } from "../../rules/units";
import { Context, View } from "../context";
import { State, intervalOf, wholeSteps } from "../state";
import { Child, Point, button, div, fill, span, toggle } from "../widgets/dom";
import { buttonsFor, callJumps, openMenu, selecting } from "./actions";
import { BreakdownPanel } from "./breakdown";
import { Chart } from "./chart";
import { facts, heading } from "./details";
import { frameLegend } from "./legend";

const LEAST_NANOSECONDS = 10;

const endsOf = ({ from, to }: Interval) => [Math.floor(from), Math.ceil(to)];

export class TimelineView extends Chart<Stretch> implements View {
  private readonly bar = div("bar");
  private readonly breakdown = new BreakdownPanel(this.context);
  readonly element = div("view timeline", div("view", this.bar, this.scroller), this.breakdown.element);
  /** Where the arrow keys are: a fraction of the width, and the top of a row in the content. */
  private cursor: { across: number; top: number } | null = null;

  constructor(context: Context) {
    super(context, "Timeline: the arrows move between boxes", LEAST_NANOSECONDS, "timelineTop");
    this.scroller.addEventListener("pointerdown", () => (this.cursor = null));
  }

  private get showsWakeups(): boolean {
    const { model, state } = this.context;
    return state.arrows && model.wakeups().exist && model.isTimed();
  }

  controls(): Child[] {
    const { store, state, model, profile } = this.context;
    const choose = () => store.set({ range: wholeSteps(profile.about, endsOf(this.window)), window: [] });
    return [
      ...buttonsFor(callJumps(this.context, state.selected)),
      model.wakeups().exist &&
        toggle("Wakeups", state.arrows, () => store.set({ arrows: !state.arrows }), "Draw an arrow from each waker"),
      model.isTimed() && button("Choose this time", choose, "", "Limit every view to the time that is in view"),
    ];
  }

  render(): void {
    const { state, profile, model } = this.context;
    const whole = model.isTimed() ? model.timeExtent() : extentOfAll(profile, model.seriesOnAxis());
    const extent = intervalOf(state.range) ?? whole;
    const hint = model.isTimed()
      ? `Scroll to zoom, drag to move.${this.breakdown.isPossible() ? " Click a box for what it was made of." : ""}`
      : "These samples have no times, so they are in the order of the input.";
    const side = profile.about.isDiff ? "This is the profile after the change. " : "";
    fill(this.bar, span("hint text", side + hint), div("legend", ...frameLegend(this.context)));
    this.breakdown.render();
    this.show(extent, intervalOf(state.window) ?? extent, model.tracks().at(-1)?.bottom ?? 0);
  }

  override press(key: string): boolean {
    const box = this.cursorBox();
    if (key === "0") this.context.store.set({ window: [] });
    else if (key === "Enter" && box) this.click(box.subject);
    else if (key.startsWith("Arrow")) this.moveCursor(key);
    else return super.press(key);
    return true;
  }

  protected paint(pen: Pen, viewport: Viewport): Box<Stretch>[] {
    const { model } = this.context;
    const palette = this.context.palette();
    const tracks = tracksInView(model.tracks(), viewport);
    const boxes: Box<Stretch>[] = [];
    for (const track of tracks) layOutTrack(boxes, track, viewport);
    paintFrames(pen, boxes, this.looks(), palette);
    for (const { lane, top } of tracks)
      paintHeading(pen, lane.series.thread.label, top - viewport.top, viewport.width, palette);
    if (this.showsWakeups) paintArrows(pen, layOutWakeups(model.tracks(), tracks, model.wakeups(), viewport), palette);
    if (this.cursor) {
      const [x, y] = this.cursorPoint(this.cursor);
      paintCursor(pen, boxAt(boxes, x, y) ?? { x, y, width: 1 }, palette);
    }
    if (!model.isTimed()) return boxes;
    Object.assign(pen, { fillStyle: palette.background }).fillRect(0, 0, viewport.width, AXIS_HEIGHT);
    paintAxis(pen, viewport.window, viewport.width, model.clock(), palette);
    return boxes;
  }

  protected describe(stretch: Stretch): Child[] {
    const { model } = this.context;
    const { lane, path, item, first, last } = stretch;
    const { symbol, traits } = model.paths();
    const { from, to, members } = lane.measure(item, first, last);
    const { series } = lane;
    const isExact = series.traced && !series.inexact[item];
    const times = [
      ["Duration", (isExact ? "" : "≈ ") + formatTime(to - from)],
      ["Start", model.clock().format(from, (to - from) / 100)],
    ];
    const costs = series.traced ? [] : this.costFacts(series, members, path);
    return [
      ...heading(this.context, symbol[path], traits[path]),
      facts(...(model.isTimed() ? times : []), ...costs, ...this.wakerFacts(lane.series.thread, path, { from, to }), [
        "Thread",
        series.thread.label,
      ]),
    ];
  }

  private wakerFacts(thread: Thread, path: number, span: Interval): string[][] {
    const { profile, model } = this.context;
    if (!isWait(profile.symbols[model.paths().symbol[path]])) return [];
    const part = breakDown(profile, model.wakeups(), thread, span).find(({ wakeup }) => wakeup);
    const waker = part && [briefName(profile.symbols[part.symbol].name), part.wakeup?.label].filter(Boolean);
    return waker ? [["Woken by", waker.join(" in ")]] : [];
  }

  private costFacts(series: SampleSeries, members: number[], path: number): string[][] {
    const { model, figures } = this.context;
    const column = model.selection().counts ? series.count : series.weight;
    const cost = members.reduce((sum, member) => sum + column[member], 0);
    const parts = model.isTimed() && members.length > 1 ? ` in ${plural(members.length, "part")}` : "";
    const tallies = model.tallies().find((each) => each.series === series);
    const inThread = tallies ? costOfPath(tallies, model.paths(), path) : 0;
    const others = inThread > cost ? [["All such boxes", figures.amount(inThread)]] : [];
    return [["Total", figures.amount(cost) + parts], ...others];
  }

  protected click({ lane, path, item, first, last }: Stretch): void {
    const ends = endsOf(lane.measure(item, first, last));
    if (this.cursor) this.cursor.across = 0.5;
    this.context.store.set({
      ...selecting({ symbol: this.context.model.paths().symbol[path], thread: lane.series.thread }),
      window: ends,
      box: this.breakdown.isPossible() ? [lane.series.thread.id, ...ends] : [],
    });
  }

  protected openMenu(point: Point, stretch: Stretch | undefined): void {
    openMenu(this.context, point, this.context.model.paths().symbol[stretch?.path ?? 0]);
  }

  protected cursorBox(): Box<Stretch> | undefined {
    return this.cursor ? boxAt(this.boxes, ...this.cursorPoint(this.cursor)) : undefined;
  }

  protected stateWith(window: Interval): Partial<State> {
    return { window: endsOf(window) };
  }

  private cursorPoint({ across, top }: { across: number; top: number }): [number, number] {
    return [across * this.scroller.clientWidth, top - this.scroller.scrollTop];
  }

  /** Up and down go by rows. Left and right go by boxes, and past the last in view they move the window. */
  private moveCursor(key: string): void {
    const { scrollTop, clientHeight, clientWidth } = this.scroller;
    const tracks = this.context.model.tracks();
    const step = key === "ArrowUp" || key === "ArrowLeft" ? -1 : 1;
    if (!this.cursor || this.cursor.top < scrollTop || this.cursor.top > scrollTop + clientHeight) {
      this.cursor = { across: 0.5, top: rowNear(tracks, scrollTop + AXIS_HEIGHT, 1) };
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      this.cursor.top = rowNear(tracks, this.cursor.top + step * ROW_HEIGHT, step);
      this.reveal(this.cursor.top);
    } else {
      const [x, y] = this.cursorPoint(this.cursor);
      const distance = (box: Box<Stretch>) => (step > 0 ? box.x - x : x - box.x - box.width);
      const [next] = this.boxes
        .filter((box) => Math.abs(box.y - y) < 1 && distance(box) > 0)
        .sort((a, b) => distance(a) - distance(b));
      if (next) this.cursor.across = (next.x + next.width / 2) / clientWidth;
      else super.press(step > 0 ? "d" : "a");
    }
    this.describeCursor();
  }

  private looks(): Looks<Stretch> {
    const { profile, state, model } = this.context;
    const { symbol, traits } = model.paths();
    const colourOf = this.context.frameColours();
    return {
      colour: ({ path }) => colourOf(symbol[path], traits[path]),
      name: ({ path }) => profile.symbols[symbol[path]].name,
      traits: ({ path }) => traits[path],
      isOutlined: ({ path }) => symbol[path] === state.selected,
    };
  }
}
