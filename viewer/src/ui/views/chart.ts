/**
 * A canvas that zooms and pans along an axis, and scrolls down. It is only as large as what is in view, so
 * its content may be taller than any canvas.
 */
import { Interval } from "../../data/selection";
import { Pen, startDrawing } from "../../draw/surface";
import { Box, ROW_HEIGHT, Viewport, boxAt, confine, magnify, shift } from "../../layout/viewport";
import { Context } from "../context";
import { State } from "../state";
import { Child, MENU_KEY, Point, div, element, followDrag, having, styled } from "../widgets/dom";

const KEY_ZOOM = 1.6;
const KEY_PAN = 0.15;
const WHEEL_PIXELS_TO_DOUBLE = 250;
/** Keeps the window far wider than the rounding of the places in it. */
const GREATEST_MAGNIFICATION = 1e13;

export abstract class Chart<Subject> {
  readonly scroller: HTMLElement;
  private readonly canvas = element("canvas");
  private readonly content = div("", this.canvas);
  protected boxes: Box<Subject>[] = [];
  private isDrawPending = false;
  private extent: Interval = { from: 0, to: 1 };
  protected window = this.extent;

  /** `leastLength` is that of the narrowest window, and `topField` is where the state has the scrolling. */
  constructor(
    protected readonly context: Context,
    label: string,
    private readonly leastLength: number,
    private readonly topField: "flameTop" | "timelineTop",
  ) {
    this.scroller = having(div("chart", this.content), { role: "application", ariaLabel: label, tabIndex: 0 });
    this.scroller.onscroll = () => this.noteScrolling();
    this.scroller.onblur = () => context.tooltip.hide();
    new ResizeObserver(() => this.drawSoon()).observe(this.scroller);
    this.canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    this.canvas.onpointerdown = (event) => event.button === 0 && this.grab(event);
    this.canvas.onpointermove = (event) => this.hover(event);
    this.canvas.onpointerleave = () => context.tooltip.hide();
    this.canvas.oncontextmenu = (event) => {
      event.preventDefault();
      this.openMenu(event, this.subjectAt(event));
    };
  }

  protected abstract paint(pen: Pen, viewport: Viewport): Box<Subject>[];
  protected abstract describe(subject: Subject): Child[];
  protected abstract click(subject: Subject): void;
  protected abstract openMenu(point: Point, subject: Subject | undefined): void;
  /** The box that keys act on. */
  protected abstract cursorBox(): Box<Subject> | undefined;
  protected abstract stateWith(window: Interval): Partial<State>;

  focus(): void {
    this.scroller.focus();
  }

  protected show(extent: Interval, window: Interval, height: number): void {
    this.extent = extent;
    this.window = confine(window, extent);
    styled(this.content, { height: `${height}px` });
    const top = this.context.state[this.topField];
    if (Math.round(this.scroller.scrollTop) !== top) this.scroller.scrollTop = top;
    this.draw();
  }

  protected moveTo(window: Interval): void {
    this.window = confine(window, this.extent);
    this.context.store.track(this.stateWith(this.window), `moving ${this.context.state.view}`);
    this.context.tooltip.hide();
    this.drawSoon();
  }

  /** Scrolls to the row that starts at `y`, unless it is well in view. */
  protected reveal(y: number): void {
    const { scrollTop, clientHeight } = this.scroller;
    if (y < scrollTop + ROW_HEIGHT || y > scrollTop + clientHeight - 3 * ROW_HEIGHT)
      this.scroller.scrollTop = y - clientHeight / 3;
    this.noteScrolling();
  }

  protected describeCursor(): void {
    this.draw();
    const box = this.cursorBox();
    if (box) this.context.tooltip.show(this.pointOf(box), ...this.describe(box.subject));
    else this.context.tooltip.hide();
  }

  press(key: string): boolean {
    if (key === "+" || key === "=" || key === "w") this.zoom(KEY_ZOOM, 0.5);
    else if (key === "-" || key === "s") this.zoom(1 / KEY_ZOOM, 0.5);
    else if (key === "a" || key === "d") this.moveTo(shift(this.window, key === "a" ? -KEY_PAN : KEY_PAN));
    else if (key === "PageUp" || key === "PageDown")
      this.scroller.scrollTop += this.scroller.clientHeight * (key === "PageUp" ? -0.8 : 0.8);
    else if (key === MENU_KEY) this.openMenu(this.pointOf(this.cursorBox()), this.cursorBox()?.subject);
    else return false;
    return true;
  }

  private pointOf({ x, y, width } = { x: 0, y: 0, width: 0 }): Point {
    const { left, top } = this.scroller.getBoundingClientRect();
    return { clientX: left + x + width / 2, clientY: top + y + ROW_HEIGHT / 2 };
  }

  private noteScrolling(): void {
    const top = Math.round(this.scroller.scrollTop);
    if (this.scroller.isConnected && top !== this.context.state[this.topField])
      this.context.store.track({ [this.topField]: top });
    this.drawSoon();
  }

  private draw(): void {
    const { clientWidth: width, clientHeight: height, scrollTop: top } = this.scroller;
    if (width && height)
      this.boxes = this.paint(startDrawing(this.canvas, width, height), { window: this.window, width, top, height });
  }

  private drawSoon(): void {
    if (this.isDrawPending) return;
    this.isDrawPending = true;
    requestAnimationFrame(() => {
      this.isDrawPending = false;
      this.draw();
    });
  }

  private zoom(factor: number, fraction: number): void {
    const least = Math.max(this.leastLength, (this.extent.to - this.extent.from) / GREATEST_MAGNIFICATION);
    this.moveTo(magnify(this.window, factor, fraction, least));
  }

  private turnWheel(event: WheelEvent): void {
    const { deltaX, deltaY, shiftKey, offsetX } = event;
    const width = this.scroller.clientWidth;
    event.preventDefault();
    if (shiftKey) this.scroller.scrollTop += deltaY || deltaX;
    else if (Math.abs(deltaX) > Math.abs(deltaY)) this.moveTo(shift(this.window, deltaX / width));
    else this.zoom(2 ** (-deltaY / WHEEL_PIXELS_TO_DOUBLE), offsetX / width);
  }

  private grab(down: PointerEvent): void {
    const { window, scroller } = this;
    const { scrollTop } = scroller;
    const subject = this.subjectAt(down);
    const drag = ({ clientX, clientY }: PointerEvent) => {
      scroller.scrollTop = scrollTop + down.clientY - clientY;
      this.moveTo(shift(window, (down.clientX - clientX) / scroller.clientWidth));
    };
    followDrag(down, drag, (dragged) => !dragged && subject && this.click(subject));
  }

  private hover(event: PointerEvent): void {
    const subject = event.buttons || !this.context.menu.element.hidden ? undefined : this.subjectAt(event);
    styled(this.canvas, { cursor: subject ? "pointer" : "" });
    if (subject) this.context.tooltip.show(event, ...this.describe(subject));
    else this.context.tooltip.hide();
  }

  private subjectAt({ offsetX, offsetY }: MouseEvent): Subject | undefined {
    return boxAt(this.boxes, offsetX, offsetY)?.subject;
  }
}
