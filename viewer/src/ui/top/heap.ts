/** The heap over time, with its peak. Dragging over it shows what was allocated then, and not freed by the end. */
import { heapSteps } from "../../data/heap";
import { derived } from "../../data/memo";
import { startDrawing } from "../../draw/surface";
import { paintActivity, paintPeak } from "../../draw/time";
import { toPixels } from "../../layout/viewport";
import { formatCost } from "../../rules/units";
import { Context } from "../context";
import { State, isFiltered } from "../state";
import { button, div, element, fill, having, span, styled } from "../widgets/dom";
import { RangeChooser } from "./range";

const HEIGHT = 48;
/** Above the peak, for its mark. */
const HEADROOM = 6;

export class HeapGraph {
  private readonly canvas = having(element("canvas"), { role: "img" });
  private readonly plot: HTMLElement;
  private readonly caption = div("caption");
  readonly element: HTMLElement;
  private width = 0;

  private readonly steps = derived(
    () => [this.context.model.heap(), this.context.model.scope(), this.width],
    heapSteps,
  );

  constructor(
    private readonly context: Context,
    range: RangeChooser,
  ) {
    this.plot = range.attach(div("ruler", this.canvas), () => this.showingLive);
    this.element = having(div("heap", this.caption, this.plot), { hidden: !context.model.hasHeap() });
  }

  render(width: number): void {
    if (this.element.hidden) return;
    const { model, store } = this.context;
    const { peak } = model.heap();
    const scope = model.scope();
    const palette = this.context.palette();
    const size = formatCost(peak.bytes, "bytes");
    const moment = model.clock().format(peak.time, (scope.to - scope.from) / 100);
    const showPeak = () => store.set(this.showingPeak(peak.time));
    fill(
      this.caption,
      span("heading", "Heap"),
      button(`Peak: ${size} at ${moment}`, showPeak, "small", "Show what was live then"),
    );
    this.canvas.ariaLabel = `The heap over time, with a peak of ${size}`;
    styled(this.plot, { width: `${(this.width = width)}px` });
    const pen = startDrawing(this.canvas, width, HEIGHT);
    pen.translate(0, HEADROOM);
    const activity = { running: this.steps(), waiting: new Float64Array(width) };
    paintActivity(pen, activity, { width, height: HEIGHT - HEADROOM, peak: peak.bytes }, palette);
    if (peak.bytes) paintPeak(pen, toPixels({ window: scope, width }, peak.time), HEIGHT - HEADROOM, palette);
  }

  /** The metric of the peak is for the whole heap, and what a filter leaves may have its own at another time. */
  private showingPeak(time: number): Partial<State> {
    const { state, profile } = this.context;
    const metric = profile.metrics.findIndex(({ role }) => role === "peak");
    const isWhole = metric >= 0 && !profile.about.filters.length && !isFiltered({ ...state, range: [] });
    return isWhole
      ? { metric, counts: false, range: [], window: [] }
      : { ...this.showingLive, range: [0, Math.max(time, 1)], window: [] };
  }

  private get showingLive(): Partial<State> {
    return { metric: this.context.profile.metrics.findIndex(({ role }) => role === "heap"), counts: false };
  }
}
