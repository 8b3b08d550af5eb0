/** An activity strip for each thread. Dragging over them chooses a time, and their labels choose threads. */
import { activityOf } from "../data/activity";
import { entry } from "../data/arrays";
import { markWaits } from "../data/lanes";
import { derived, lazy } from "../data/memo";
import { Series, Thread } from "../data/profile";
import { Interval } from "../data/selection";
import { startDrawing } from "../draw/surface";
import { paintActivity, paintAxis } from "../draw/time";
import { AXIS_HEIGHT } from "../layout/timeline";
import { placeAt, toPixels } from "../layout/viewport";
import { Context } from "./context";
import { button, div, element, fill, followDrag, styled } from "./dom";
import { intervalOf } from "./state";

const MOST_STEPS = 400;
/** With fewer samples in a step, a steady thread would look ragged. */
const LEAST_SAMPLES_PER_STEP = 3;
const STRIP_HEIGHT = 18;

export class Strips {
  private readonly axis = element("canvas");
  private readonly labels = div("labels");
  private readonly canvas = element("canvas");
  private readonly range = div("range");
  private readonly window = div("window");
  private readonly plot = div("plot", this.canvas, this.range, this.window);
  private readonly scroller = div("threads", this.labels, this.plot);
  readonly element = div("strips", div("axis", this.axis), this.scroller);

  private readonly waits = lazy(() => markWaits(this.context.profile));
  private readonly strips = derived(
    () => [this.context.model.seriesOfMetric(), this.context.model.paths(), this.context.model.timeExtent()],
    (all, paths, extent) => {
      const byThread = new Map<Thread, Series[]>();
      for (const series of all) entry(byThread, series.thread, () => []).push(series);
      const longest = all.reduce((most, { traced, stack }) => Math.max(most, traced ? Infinity : stack.length), 1);
      const steps = this.context.model.metric().hasWaits
        ? MOST_STEPS
        : Math.min(Math.ceil(longest / LEAST_SAMPLES_PER_STEP), MOST_STEPS);
      const scope = { profile: this.context.profile, paths, waits: this.waits(), extent, steps };
      const strips = Array.from(byThread, ([thread, its]) => ({
        thread,
        ...activityOf(
          its.filter((each) => !each.isBaseline),
          scope,
        ),
      }));
      const peak = strips.reduce(
        (most, { running, waiting }) => Math.max(most, ...running.map((cost, i) => cost + waiting[i])),
        0,
      );
      return { strips, peak };
    },
  );

  constructor(private readonly context: Context) {
    this.plot.onpointerdown = (event) => event.button === 0 && this.grab(event);
    this.scroller.onscroll = () => this.renderInView();
    new ResizeObserver(() => this.renderInView()).observe(this.scroller);
  }

  render(): void {
    const { state, model } = this.context;
    const { length } = this.strips().strips;
    const isTimed = model.timedSeries().length > 0;
    this.element.hidden = !isTimed && length < 2;
    this.element.classList.toggle("untimed", !isTimed);
    styled(this.labels, { height: `${length * STRIP_HEIGHT}px` });
    this.mark(this.range, intervalOf(state.range));
    this.mark(this.window, state.view === "timeline" ? intervalOf(state.window) : null);
    this.renderInView();
  }

  private renderInView(): void {
    const { model, state } = this.context;
    const { strips, peak } = this.strips();
    const first = Math.floor(this.scroller.scrollTop / STRIP_HEIGHT);
    const shown = strips.slice(first, first + this.scroller.clientHeight / STRIP_HEIGHT + 2);
    const isChosen = ({ id }: Thread) => !state.threads.length || state.threads.includes(id);
    const top = `${first * STRIP_HEIGHT}px`;
    fill(styled(this.labels, { paddingTop: top }), ...shown.map(({ thread }) => this.label(thread, isChosen(thread))));
    const width = this.plot.clientWidth;
    if (!width) return;
    const palette = this.context.palette();
    paintAxis(startDrawing(this.axis, width, AXIS_HEIGHT), model.timeExtent(), width, palette);
    const pen = startDrawing(styled(this.canvas, { top }), width, shown.length * STRIP_HEIGHT);
    for (const strip of shown) {
      pen.globalAlpha = isChosen(strip.thread) ? 1 : 0.25;
      paintActivity(pen, strip, { width, height: STRIP_HEIGHT - 3, peak }, palette);
      pen.translate(0, STRIP_HEIGHT);
    }
  }

  /** A click chooses the thread alone, or all again. With Ctrl or Shift, it adds or removes the thread. */
  private label({ id, label }: Thread, isChosen: boolean): HTMLElement {
    const choose = ({ ctrlKey, metaKey, shiftKey }: MouseEvent) => {
      const { threads } = this.context.state;
      const present = threads.length ? threads : this.strips().strips.map(({ thread }) => thread.id);
      const toggled = isChosen ? present.filter((other) => other !== id) : [...present, id];
      const alone = isChosen && threads.length === 1 ? [] : [id];
      this.context.store.set({ threads: ctrlKey || metaKey || shiftKey ? toggled : alone });
    };
    return Object.assign(button(label, choose, "", `${label}: click to choose, Ctrl-click to add or remove`), {
      ariaPressed: String(isChosen),
    });
  }

  private mark(overlay: HTMLElement, interval: Interval | null): void {
    overlay.hidden = !interval;
    if (!interval) return;
    const percent = (place: number) => toPixels({ window: this.context.model.timeExtent(), width: 100 }, place);
    styled(overlay, { left: `${percent(interval.from)}%`, right: `${100 - percent(interval.to)}%` });
  }

  private grab(down: PointerEvent): void {
    const { left, width } = this.plot.getBoundingClientRect();
    const timeAt = ({ clientX }: PointerEvent) =>
      Math.round(placeAt(this.context.model.timeExtent(), Math.max(Math.min((clientX - left) / width, 1), 0)));
    let range: number[] = [];
    const drag = (event: PointerEvent) => {
      range = [timeAt(down), timeAt(event)].sort((a, b) => a - b);
      this.mark(this.range, intervalOf(range));
    };
    followDrag(down, drag, () => this.context.store.set({ range: intervalOf(range) ? range : [], window: [] }));
  }
}
