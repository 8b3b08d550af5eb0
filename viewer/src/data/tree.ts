/**
 * The trees that the flame graph and the call tree show. A node makes its children when first asked, since
 * a whole tree of callers can be far larger than the graph that it comes from.
 */
import { entry } from "./arrays";
import { Costs } from "./costs";
import { CallGraph, Group } from "./graph";
import { INLINED, Thread } from "./profile";

export type Direction = "callees" | "callers";
export type Order = "cost" | "name";

interface Shape {
  graph: CallGraph;
  order: Order;
}

export abstract class TreeNode extends Costs {
  readonly depth: number;
  readonly thread: Thread | null;
  /** Where it starts within the root's size. */
  offset = 0;
  traits = 0;
  private made: TreeNode[] | null = null;

  /** The root has symbol 0, and so has a node that stands for the thread of a group. */
  constructor(
    protected readonly shape: Shape,
    readonly parent: TreeNode | null,
    readonly symbol: number,
    protected readonly group: Group | null = null,
  ) {
    super();
    this.depth = parent ? parent.depth + 1 : 0;
    this.thread = group?.thread ?? parent?.thread ?? null;
  }

  get name(): string {
    if (!this.parent) return "all";
    return this.group?.thread.label ?? this.shape.graph.selection.profile.symbols[this.symbol].name;
  }

  /** Tells it from its siblings, under any selection. */
  get key(): number {
    return this.group ? -1 - this.group.thread.id : this.symbol;
  }

  /** The one path that its calls have, or null if they have several. */
  abstract get path(): number | null;

  get children(): TreeNode[] {
    return (this.made ??= this.arrange(this.makeChildren()));
  }

  /** From the root's child down to this node. */
  lineage(): TreeNode[] {
    const nodes: TreeNode[] = this.parent ? [this] : [];
    for (let above = this.parent; above?.parent; above = above.parent) nodes.push(above);
    return nodes.reverse();
  }

  protected abstract makeChildren(): TreeNode[];

  private arrange(children: TreeNode[]): TreeNode[] {
    const byName = (a: TreeNode, b: TreeNode) => (a.name < b.name ? -1 : a.name > b.name ? 1 : a.key - b.key);
    children.sort(this.shape.order === "name" ? byName : (a, b) => b.size - a.size || byName(a, b));
    let offset = this.offset;
    for (const child of children) {
      child.offset = offset;
      offset += child.size;
    }
    return children;
  }
}

/** One entry of the graph. */
class CalleeNode extends TreeNode {
  constructor(
    shape: Shape,
    parent: TreeNode | null,
    private readonly at: number,
    group: Group | null = null,
  ) {
    const { graph } = shape;
    super(shape, parent, graph.symbol[at], group);
    this.traits = graph.selection.paths.traits[graph.path[at]];
    graph.addSelf(this, at);
    graph.addSubtree(this, at);
  }

  get path(): number {
    return this.shape.graph.path[this.at];
  }

  protected makeChildren(): TreeNode[] {
    const { links, groups } = this.shape.graph;
    if (!this.parent && groups.length)
      return groups.map((group) => new CalleeNode(this.shape, this, group.root, group));
    const children = [];
    for (let at = links.firstChild[this.at]; at; at = links.nextSibling[at]) {
      children.push(new CalleeNode(this.shape, this, at));
    }
    return children;
  }
}

/** The entries where cost was spent, of which the innermost frames are this node's lineage. */
class CallerNode extends TreeNode {
  /** For each of those entries: itself, and its ancestor that comes next on the way out. */
  private readonly origins: number[] = [];
  private readonly next: number[] = [];

  static over(shape: Shape, parent: TreeNode | null, group: Group | null): CallerNode {
    const node = new CallerNode(shape, parent, 0, group);
    const { graph } = shape;
    for (let at = group?.root ?? 0; at < (group?.end ?? graph.parent.length); at++) {
      if (graph.isSpentAt(at)) node.add(at, at);
    }
    return node;
  }

  get path(): null {
    return null;
  }

  private add(origin: number, next: number): void {
    const { graph } = this.shape;
    this.origins.push(origin);
    this.next.push(next);
    graph.addSelfToTotal(this, origin);
    if (this.symbol && !this.parent?.symbol) graph.addSelf(this, origin);
    else graph.addCount(this, origin);
  }

  protected makeChildren(): TreeNode[] {
    const { shape } = this;
    const { graph } = shape;
    if (!this.parent && graph.groups.length) return graph.groups.map((group) => CallerNode.over(shape, this, group));
    const children = new Map<number, CallerNode>();
    this.next.forEach((at, i) => {
      const symbol = graph.symbol[at];
      if (!symbol) return;
      const child = entry(children, symbol, () => new CallerNode(shape, this, symbol));
      const traits = graph.selection.paths.traits[graph.path[at]];
      child.traits = child.origins.length ? child.traits & (traits | ~INLINED) : traits;
      child.add(this.origins[i], graph.parent[at]);
    });
    return [...children.values()];
  }
}

export function makeTree(graph: CallGraph, direction: Direction, order: Order): TreeNode {
  const shape = { graph, order };
  return direction === "callees" ? new CalleeNode(shape, null, 0) : CallerNode.over(shape, null, null);
}

/** The node that these keys lead to, or the last one on the way that exists. */
export function descend(root: TreeNode, keys: readonly number[]): TreeNode {
  let node = root;
  for (const key of keys) {
    const child = node.children.find((each) => each.key === key);
    if (!child) break;
    node = child;
  }
  return node;
}
