/** The flame graph, with its root at the top, and the breadcrumb of its zoom. */
import { entry } from "../data/arrays";
import { DurationStats, durationStats } from "../data/durations";
import { withoutTemplates } from "../data/format";
import { TreeNode, descend } from "../data/tree";
import { Looks, paintFrames } from "../draw/frames";
import { Pen } from "../draw/surface";
import { layOutFlame } from "../layout/flame";
import { Box, ROW_HEIGHT, Viewport } from "../layout/viewport";
import { openMenu, statsOfFunction } from "./actions";
import { Chart } from "./chart";
import { Context, View } from "./context";
import { treeChoices } from "./controls";
import { costFacts, durationFacts, facts, heading } from "./details";
import { Child, button, div, element, fill, span } from "./dom";
import { legend } from "./legend";

const MOST_CRUMBS = 7;

const spanOf = ({ offset, size }: TreeNode) => ({ from: offset, to: offset + (size || 1) });

export class FlameView extends Chart<TreeNode> implements View {
  private readonly crumbs = element("nav", "crumbs");
  private readonly legend = div("legend");
  readonly element = div("view flame", div("bar", this.crumbs, this.legend), this.scroller);
  private readonly stats = new WeakMap<TreeNode, DurationStats | null>();
  private shown: TreeNode | null = null;

  constructor(context: Context) {
    super(context, 0);
  }

  private get zoomed(): TreeNode {
    return descend(this.context.model.tree(), this.context.state.zoom);
  }

  controls(): Child[] {
    return treeChoices(this.context);
  }

  render(): void {
    const { model } = this.context;
    const { zoomed } = this;
    const hasMoved = zoomed !== this.shown;
    this.shown = zoomed;
    fill(this.crumbs, ...this.breadcrumb(zoomed));
    fill(this.legend, ...legend(this.context, this.context.profile.about.isDiff));
    this.show(spanOf(model.tree()), hasMoved ? spanOf(zoomed) : this.window, (model.graph().maxDepth + 2) * ROW_HEIGHT);
    if (hasMoved) this.reveal(zoomed.depth * ROW_HEIGHT);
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
    return targets.has(key) || super.press(key);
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
    this.shown = null;
    this.context.store.set({ zoom: node.lineage().map(({ key }) => key), selected: node.symbol });
  }

  protected openMenu(event: MouseEvent, node: TreeNode | undefined): void {
    openMenu(this.context, event, node?.symbol ?? 0, node?.thread);
  }

  /** In a tree of callers, only the first function of a lineage stands for calls of its own. */
  private statsOf({ path, symbol, thread, parent }: TreeNode): DurationStats | null {
    const { model } = this.context;
    if (path !== null) return durationStats(model.selection(), model.calls(), (each) => each === path, thread);
    return parent?.symbol ? null : statsOfFunction(this.context, symbol, thread);
  }

  private looks(): Looks<TreeNode> {
    const { profile, state } = this.context;
    const { isDiff } = profile.about;
    const [palette, colourOf] = [this.context.palette(), this.context.frameColours()];
    return {
      colour: (node) => colourOf(node.symbol, isDiff ? palette.ofChange(node) : undefined),
      name: (node) => node.name,
      traits: (node) => node.traits,
      isOutlined: (node) => node.symbol > 0 && node.symbol === state.selected,
      hasVanished: (node) => isDiff && !node.total,
    };
  }

  private breadcrumb(zoomed: TreeNode): Child[] {
    const { figures, model } = this.context;
    const crumb = (node: TreeNode) => button(withoutTemplates(node.name), () => this.click(node), "", node.name);
    const lineage = zoomed.lineage();
    return [
      crumb(model.tree()),
      lineage.length > MOST_CRUMBS && span("", "…"),
      ...lineage.slice(-MOST_CRUMBS).map(crumb),
      element("output", "", `${figures.amount(zoomed.total)} · ${figures.share(zoomed.total)}`),
    ];
  }
}
