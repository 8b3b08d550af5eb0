/** The flame graph, with its root at the top, and the breadcrumb of its zoom. */
import { entry } from "../../data/arrays";
import { DurationStats, durationStats } from "../../data/durations";
import { briefName } from "../../data/format";
import { derived } from "../../data/memo";
import { Interval } from "../../data/selection";
import { TreeNode, descend, keysOf } from "../../data/tree";
import { Looks, paintFrames } from "../../draw/frames";
import { Pen } from "../../draw/surface";
import { layOutFlame } from "../../layout/flame";
import { Box, ROW_HEIGHT, Viewport, placeAt, toPixels } from "../../layout/viewport";
import { changeStep } from "../../rules/colours";
import { Context, View } from "../context";
import { State, intervalOf } from "../state";
import { Child, Point, button, div, element, fill, having, span } from "../widgets/dom";
import { openMenu, selecting, statsOfFunction } from "./actions";
import { Chart } from "./chart";
import { treeChoices } from "./controls";
import { costFacts, durationFacts, facts, heading } from "./details";
import { changeLegend, frameLegend } from "./legend";

const MOST_CRUMBS = 7;
/** The URL places a window to within this many digits of its length. */
const PART_DIGITS = 5;

const spanOf = ({ offset, size }: TreeNode) => ({ from: offset, to: offset + (size || 1) });

export class FlameView extends Chart<TreeNode> implements View {
  private readonly crumbs = having(element("nav", "crumbs"), { ariaLabel: "Zoom" });
  private readonly legend = div("legend");
  readonly element = div("view flame", div("bar", this.crumbs, this.legend), this.scroller);
  private readonly stats = new WeakMap<TreeNode, DurationStats | null>();
  private readonly steps = new WeakMap<TreeNode, number>();
  private readonly zoomTarget = derived(() => [this.context.model.tree(), this.context.state.zoom], descend);

  constructor(context: Context) {
    super(context, "Flame graph: the arrows move between frames", 0, "flameTop");
  }

  private get zoomed(): TreeNode {
    return this.zoomTarget();
  }

  controls(): Child[] {
    return treeChoices(this.context);
  }

  render(): void {
    const { model, state } = this.context;
    const { zoomed } = this;
    const { from, to } = intervalOf(state.part) ?? { from: 0, to: 1 };
    const window = { from: placeAt(spanOf(zoomed), from), to: placeAt(spanOf(zoomed), to) };
    fill(this.crumbs, ...this.breadcrumb(zoomed));
    fill(this.legend, ...(this.context.profile.about.isDiff ? changeLegend : frameLegend)(this.context));
    this.show(spanOf(model.tree()), window, (model.graph().maxDepth + 2) * ROW_HEIGHT);
  }

  override press(key: string): boolean {
    const { zoomed } = this;
    const siblings = zoomed.parent?.children ?? [];
    const targets = new Map([
      ["0", this.context.model.tree()],
      ["ArrowUp", zoomed.parent],
      ["ArrowDown", zoomed.children.reduce((a, b) => (b.size > a.size ? b : a), zoomed.children[0])],
      ["ArrowLeft", siblings[siblings.indexOf(zoomed) - 1]],
      ["ArrowRight", siblings[siblings.indexOf(zoomed) + 1]],
    ]);
    const target = targets.get(key);
    if (target) this.click(target);
    else if (key === "Enter") this.describeCursor();
    return targets.has(key) || key === "Enter" || super.press(key);
  }

  protected paint(pen: Pen, viewport: Viewport): Box<TreeNode>[] {
    const boxes = layOutFlame(this.context.model.tree(), viewport);
    paintFrames(pen, boxes, this.looks(), this.context.palette());
    return boxes;
  }

  protected describe(node: TreeNode): Child[] {
    const { context } = this;
    const title = node.symbol ? heading(context, node.symbol, node.traits) : [div("heading", node.name)];
    const stats = context.model.isTrace() && node.symbol ? entry(this.stats, node, () => this.statsOf(node)) : null;
    return [...title, facts(...costFacts(context, node), ...durationFacts(stats))];
  }

  protected click(node: TreeNode): void {
    this.context.store.set({ zoom: keysOf(node), part: [], ...selecting(node) });
    this.reveal(node.depth * ROW_HEIGHT);
  }

  protected openMenu(point: Point, node: TreeNode | undefined): void {
    openMenu(this.context, point, node?.symbol ?? 0, node?.thread);
  }

  protected cursorBox(): Box<TreeNode> | undefined {
    return this.boxes.find(({ subject }) => subject === this.zoomed);
  }

  protected stateWith({ from, to }: Interval): Partial<State> {
    const scale = { window: spanOf(this.zoomed), width: 1 };
    const ends = [toPixels(scale, from), toPixels(scale, to)];
    const decimals = Math.max(Math.ceil(-Math.log10(ends[1] - ends[0])), 0) + PART_DIGITS;
    return { part: ends.map((end) => Number(end.toFixed(decimals))) };
  }

  /** In a tree of callers, only the first function of a lineage stands for calls of its own. */
  private statsOf({ path, symbol, thread, parent }: TreeNode): DurationStats | null {
    const { model } = this.context;
    if (path !== null) return durationStats(model.selection(), model.calls(), (each) => each === path, thread);
    return parent?.symbol ? null : statsOfFunction(this.context, symbol, thread);
  }

  private stepOf(node: TreeNode): number {
    return entry(this.steps, node, () =>
      changeStep(node.totalBefore, node.total, this.context.figures.isNoise(node, "total")),
    );
  }

  private looks(): Looks<TreeNode> {
    const { profile, state } = this.context;
    const { isDiff } = profile.about;
    const [palette, colourOf] = [this.context.palette(), this.context.frameColours()];
    return {
      colour: (node) => colourOf(node.symbol, node.traits, isDiff ? palette.ofChange(this.stepOf(node)) : undefined),
      name: (node) => node.name,
      traits: (node) => node.traits,
      isOutlined: (node) => node.symbol > 0 && node.symbol === state.selected,
      hasVanished: (node) => isDiff && !node.total,
    };
  }

  private breadcrumb(zoomed: TreeNode): Child[] {
    const { figures, model } = this.context;
    const crumb = (node: TreeNode) => button(briefName(node.name), () => this.click(node), "", node.name);
    const lineage = zoomed.lineage();
    return [
      crumb(model.tree()),
      lineage.length > MOST_CRUMBS && span("", "…"),
      ...lineage.slice(-MOST_CRUMBS).map(crumb),
      element("output", "", `${figures.amount(zoomed.total)} · ${figures.share(zoomed.total)} of all`),
    ];
  }
}
