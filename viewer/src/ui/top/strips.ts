/** An activity strip for each thread, beside the list that chooses threads and under the axis that chooses time. */
import { StripSet, peakOf } from "../../data/activity";
import { markWaits } from "../../data/lanes";
import { derived, lazy } from "../../data/memo";
import { startDrawing } from "../../draw/surface";
import { paintActivity, paintAxis } from "../../draw/time";
import { AXIS_HEIGHT } from "../../layout/timeline";
import { Context } from "../context";
import { div, element, followDrag, followKeys, having, styled } from "../widgets/dom";
import { HeapGraph } from "./heap";
import { RangeChooser } from "./range";
import { STRIP_HEIGHT, ThreadList } from "./thread_list";

/** With fewer threads, the list always has room for all. */
const LEAST_THREADS_TO_RESIZE = 5;
/** With as many, the sum of them all lies behind the axis. */
const OVERVIEW_OPACITY = 0.3;

export class Strips {
  readonly range = new RangeChooser(this.context);
  private readonly axis = element("canvas");
  private readonly ruler = this.range.attach(div("ruler", this.axis, ...this.range.handles));
  private readonly canvas = element("canvas");
  private readonly plot = this.range.attach(having(div("plot", this.canvas), { ariaHidden: "true" }));
  private readonly list = new ThreadList(this.context, this.plot);
  private readonly heap = new HeapGraph(this.context, this.range);
  private readonly resizer = having(div("resizer"), {
    role: "separator",
    ariaLabel: "Height of the list of threads",
    title: "Drag to show more threads; double-click for all",
    tabIndex: 0,
  });
  readonly element = having(
    element(
      "section",
      "strips",
      div("axis", this.list.tools, this.ruler),
      this.heap.element,
      this.list.element,
      this.resizer,
    ),
    { ariaLabel: "Threads and time" },
  );

  private readonly waits = lazy(() => markWaits(this.context.profile));
  private readonly strips = derived(
    () => [this.context.model.seriesOfMetric(), this.context.model.paths(), this.context.model.scope()],
    (all, paths, extent) => new StripSet(all, { profile: this.context.profile, paths, waits: this.waits(), extent }),
  );

  constructor(private readonly context: Context) {
    this.list.element.onscroll = () => this.renderInView();
    new ResizeObserver(() => this.renderInView()).observe(this.list.element);
    this.resizer.onpointerdown = (down) => {
      const rows = this.rowsInView;
      const drag = ({ clientY }: PointerEvent) => this.resize(rows + (clientY - down.clientY) / STRIP_HEIGHT);
      followDrag(down, drag, () => {});
    };
    this.resizer.ondblclick = () => this.toggleHeight();
    followKeys(this.resizer, (key) => {
      if (key === "Enter") this.toggleHeight();
      else if (key === "ArrowDown" || key === "ArrowUp") this.resize(this.rowsInView + (key === "ArrowUp" ? -2 : 2));
      else return false;
      return true;
    });
  }

  render(): void {
    const { state, model } = this.context;
    const threads = model.threads().map(({ thread }) => thread);
    const isTimed = model.isTimed();
    this.element.hidden = !isTimed && threads.length < 2;
    this.element.classList.toggle("untimed", !isTimed);
    this.resizer.hidden = threads.length < LEAST_THREADS_TO_RESIZE;
    const letters = threads.reduce((most, { label }) => Math.max(most, label.length), 0);
    this.element.style.setProperty("--label-letters", String(letters));
    this.element.style.setProperty("--list-height", state.threadRows ? `${state.threadRows * STRIP_HEIGHT}px` : "");
    this.list.render();
    this.range.render();
    this.renderInView();
  }

  private get rowsInView(): number {
    return Math.round(this.list.element.clientHeight / STRIP_HEIGHT);
  }

  private resize(rows: number): void {
    const threadRows = Math.max(Math.min(Math.round(rows), this.context.model.threads().length), 1);
    if (threadRows !== this.context.state.threadRows) this.context.store.amend({ threadRows });
  }

  private toggleHeight(): void {
    const { store, state, model } = this.context;
    store.amend({ threadRows: state.threadRows ? 0 : model.threads().length });
  }

  private renderInView(): void {
    const { model, state } = this.context;
    this.list.renderRows();
    having(this.resizer, { ariaValueNow: String(this.rowsInView), ariaValueMax: String(model.threads().length) });
    const width = this.plot.clientWidth;
    if (!width) return;
    const [first, shown] = this.list.inView();
    const strips = this.strips();
    const palette = this.context.palette();
    styled(this.ruler, { width: `${width}px` });
    const axisPen = startDrawing(this.axis, width, AXIS_HEIGHT);
    axisPen.globalAlpha = OVERVIEW_OPACITY;
    if (!this.resizer.hidden)
      paintActivity(axisPen, strips.sum, { width, height: AXIS_HEIGHT, peak: peakOf(strips.sum) }, palette);
    axisPen.globalAlpha = 1;
    paintAxis(axisPen, model.scope(), width, model.clock(), palette);
    this.heap.render(width);
    const pen = startDrawing(
      styled(this.canvas, { top: `${first * STRIP_HEIGHT}px` }),
      width,
      shown.length * STRIP_HEIGHT,
    );
    for (const { thread } of shown) {
      pen.globalAlpha = !state.threads.length || state.threads.includes(thread.id) ? 1 : 0.25;
      paintActivity(pen, strips.of(thread), { width, height: STRIP_HEIGHT - 3, peak: strips.peak }, palette);
      pen.translate(0, STRIP_HEIGHT);
    }
  }
}
