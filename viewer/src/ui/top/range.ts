/** The chosen range of time: a shade over the strips, and a handle for each end on their axis. Also the gaps. */
import { Interval } from "../../data/selection";
import { placeAt, toPixels } from "../../layout/viewport";
import { Context } from "../context";
import { State, intervalOf, wholeSteps } from "../state";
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
  private readonly shades: { range: HTMLElement; window: HTMLElement; gaps: HTMLElement[] }[] = [];

  constructor(private readonly context: Context) {}

  /** Lets a drag over `plot`, which spans the whole time, choose a range, and shows it there. `also` gives further changes to make then. */
  attach(plot: HTMLElement, also = (): Partial<State> => ({})): HTMLElement {
    const gaps = this.context.profile.about.gaps.map(() => having(div("gap"), { title: "Nothing was recorded then" }));
    const shade = { range: div("range"), window: div("window"), gaps };
    this.shades.push(shade);
    plot.append(...gaps, shade.range, shade.window);
    plot.onpointerdown = (down) => down.button === 0 && this.grab(down, plot, this.timeAt(plot, down), also);
    return plot;
  }

  render(range = intervalOf(this.context.state.range)): void {
    const { state, model, profile } = this.context;
    for (const shade of this.shades) {
      shade.gaps.forEach((gap, i) => this.place(gap, intervalOf(profile.about.gaps[i])));
      this.place(shade.range, range);
      this.place(shade.window, state.view === "timeline" ? intervalOf(state.window) : null);
    }
    const { from, to } = range ?? model.scope();
    [from, to].forEach((time, end) =>
      having(styled(this.handles[end], { left: `${this.percentAt(time)}%` }), {
        ariaValueNow: this.percentAt(time).toFixed(1),
        ariaValueText: model.clock().format(time, (to - from) / 100),
      }),
    );
  }

  private get ends(): number[] {
    const { from, to } = intervalOf(this.context.state.range) ?? this.context.model.scope();
    return [Math.floor(from), Math.ceil(to)];
  }

  private makeHandle(label: string, end: number): HTMLElement {
    const handle = having(div("handle"), { role: "slider", ariaLabel: label, title: label, tabIndex: 0 });
    handle.onpointerdown = (down) => {
      down.stopPropagation();
      this.grab(down, handle.parentElement ?? handle, this.ends[1 - end], null);
    };
    followKeys(handle, (key) => this.nudge(end, KEY_STEPS[key]));
    return handle;
  }

  private nudge(end: number, step: number | undefined): boolean {
    if (!step) return false;
    const { ends } = this;
    const { from, to } = this.context.model.scope();
    const least = this.context.profile.about.timeStep * 1.5;
    const move = Math.sign(step) * Math.max(Math.abs(step) * (to - from), least);
    ends[end] = Math.round(Math.max(Math.min(ends[end] + move, to), from));
    if (intervalOf(ends)) this.context.store.set(this.choosing(ends), "range");
    return true;
  }

  private percentAt(time: number): number {
    return Math.max(Math.min(toPixels({ window: this.context.model.scope(), width: 100 }, time), 100), 0);
  }

  private timeAtFraction(fraction: number): number {
    return Math.round(placeAt(this.context.model.scope(), Math.max(Math.min(fraction, 1), 0)));
  }

  private timeAt(plot: HTMLElement, { clientX }: PointerEvent): number {
    const { left, width } = plot.getBoundingClientRect();
    return this.timeAtFraction((clientX - left) / width);
  }

  private place(shade: HTMLElement, interval: Interval | null): void {
    const { from, to } = this.context.model.scope();
    shade.hidden = !interval || interval.to < from || interval.from > to;
    if (interval)
      styled(shade, { left: `${this.percentAt(interval.from)}%`, right: `${100 - this.percentAt(interval.to)}%` });
  }

  /** One end stays at `anchor`, and the other follows the pointer. Unless `also` is null, a click clears the range. */
  private grab(down: PointerEvent, plot: HTMLElement, anchor: number, also: (() => Partial<State>) | null): void {
    let range: number[] = [];
    const drag = (event: PointerEvent) => {
      range = [anchor, this.timeAt(plot, event)].sort((a, b) => a - b);
      this.render(intervalOf(range));
    };
    const choose = () => this.context.store.set({ ...this.choosing(range), ...(intervalOf(range) && also?.()) });
    followDrag(down, drag, (dragged) => (dragged || also) && choose());
  }

  private choosing(ends: number[]): Partial<State> {
    const { from, to } = this.context.model.timeExtent();
    const isPart = intervalOf(ends) && (ends[0] > Math.round(from) || ends[1] < Math.round(to));
    return { range: isPart ? wholeSteps(this.context.profile.about, ends) : [], window: [] };
  }
}
