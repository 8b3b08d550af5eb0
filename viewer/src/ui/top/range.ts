/** The chosen range of time: a shade over the strips, and a handle for each end on their axis. */
import { formatMoment } from "../../data/format";
import { Interval } from "../../data/selection";
import { placeAt, toPixels } from "../../layout/viewport";
import { Context } from "../context";
import { intervalOf } from "../state";
import { div, followDrag, followKeys, having, styled } from "../widgets/dom";

/** Fractions of the whole time. */
const KEY_STEPS: Record<string, number | undefined> = {
  ArrowLeft: -0.01,
  ArrowDown: -0.01,
  ArrowRight: 0.01,
  ArrowUp: 0.01,
  PageDown: -0.1,
  PageUp: 0.1,
  Home: -1,
  End: 1,
};

export class RangeChooser {
  readonly handles = ["Start of the range", "End of the range"].map((label, end) => this.makeHandle(label, end));
  private readonly shades: { range: HTMLElement; window: HTMLElement }[] = [];

  constructor(private readonly context: Context) {}

  /** Lets a drag over `plot`, which spans the whole time, choose a range, and shows it there. */
  attach(plot: HTMLElement): HTMLElement {
    const shade = { range: div("range"), window: div("window") };
    this.shades.push(shade);
    plot.append(shade.range, shade.window);
    plot.onpointerdown = (down) => down.button === 0 && this.grab(down, plot, this.timeAt(plot, down), true);
    return plot;
  }

  render(range = intervalOf(this.context.state.range)): void {
    const { state, model } = this.context;
    for (const shade of this.shades) {
      this.place(shade.range, range);
      this.place(shade.window, state.view === "timeline" ? intervalOf(state.window) : null);
    }
    const { from, to } = range ?? model.timeExtent();
    [from, to].forEach((time, end) =>
      having(styled(this.handles[end], { left: `${this.percentAt(time)}%` }), {
        ariaValueNow: this.percentAt(time).toFixed(1),
        ariaValueText: formatMoment(time, (to - from) / 100),
      }),
    );
  }

  private get ends(): number[] {
    const { from, to } = intervalOf(this.context.state.range) ?? this.context.model.timeExtent();
    return [Math.floor(from), Math.ceil(to)];
  }

  private makeHandle(label: string, end: number): HTMLElement {
    const handle = having(div("handle"), { role: "slider", ariaLabel: label, title: label, tabIndex: 0 });
    handle.onpointerdown = (down) => {
      down.stopPropagation();
      this.grab(down, handle.parentElement ?? handle, this.ends[1 - end], false);
    };
    followKeys(handle, (key) => this.nudge(end, KEY_STEPS[key]));
    return handle;
  }

  private nudge(end: number, step: number | undefined): boolean {
    if (!step) return false;
    const { ends } = this;
    ends[end] = this.timeAtFraction(this.percentAt(ends[end]) / 100 + step);
    const isWhole = ends[0] <= this.timeAtFraction(0) && ends[1] >= this.timeAtFraction(1);
    if (intervalOf(ends)) this.context.store.set({ range: isWhole ? [] : ends, window: [] }, "range");
    return true;
  }

  private percentAt(time: number): number {
    return Math.max(Math.min(toPixels({ window: this.context.model.timeExtent(), width: 100 }, time), 100), 0);
  }

  private timeAtFraction(fraction: number): number {
    return Math.round(placeAt(this.context.model.timeExtent(), Math.max(Math.min(fraction, 1), 0)));
  }

  private timeAt(plot: HTMLElement, { clientX }: PointerEvent): number {
    const { left, width } = plot.getBoundingClientRect();
    return this.timeAtFraction((clientX - left) / width);
  }

  private place(shade: HTMLElement, interval: Interval | null): void {
    shade.hidden = !interval;
    if (interval)
      styled(shade, { left: `${this.percentAt(interval.from)}%`, right: `${100 - this.percentAt(interval.to)}%` });
  }

  /** One end stays at `anchor`, and the other follows the pointer. */
  private grab(down: PointerEvent, plot: HTMLElement, anchor: number, clickClears: boolean): void {
    let range: number[] = [];
    const drag = (event: PointerEvent) => {
      range = [anchor, this.timeAt(plot, event)].sort((a, b) => a - b);
      this.render(intervalOf(range));
    };
    const choose = () => this.context.store.set({ range: intervalOf(range) ? range : [], window: [] });
    followDrag(down, drag, (dragged) => (dragged || clickClears) && choose());
  }
}
