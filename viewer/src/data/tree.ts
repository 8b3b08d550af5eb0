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
  direction: Direction;
  order: Order;
  /** The function at which the tree starts, or 0. */
  root: number;
}

/** For each entry of a graph: whether a function below it matches a search, and whether it or one above does. */
export interface MatchReach {
  below: Uint8Array;
  upward: Uint8Array;
}

export function reachOfMatches({ parent, symbol }: CallGraph, matches: Uint8Array): MatchReach {
  const [below, upward] = [new Uint8Array(parent.length), new Uint8Array(parent.length)];
  for (let at = 1; at < parent.length; at++) upward[at] = upward[parent[at]] | matches[symbol[at]];
  for (let at = parent.length - 1; at > 0; at--) below[parent[at]] |= below[at] | matches[symbol[at]];
  return { below, upward };
}

export abstract class TreeNode extends Costs {
  readonly depth: number;
  readonly thread: Thread | null;
  /** Where it starts within the root's size. */
  offset = 0;
  traits = 0;
  private made: TreeNode[] | null = null;

  /** A node that stands for the whole, or for the thread of a group, has symbol 0. */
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
    if (!this.parent && !this.symbol) return "all";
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

  abstract leadsToMatch(reach: MatchReach): boolean;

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

  leadsToMatch({ below }: MatchReach): boolean {
    return below[this.at] > 0;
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

/** A node that stands for several entries. */
abstract class MergedNode extends TreeNode {
  private isEmpty = true;

  get path(): null {
    return null;
  }

  /** It counts as inlined only if all of them are. */
  protected mergeTraits(at: number): void {
    const { selection, path } = this.shape.graph;
    const traits = selection.paths.traits[path[at]];
    this.traits = this.isEmpty ? traits : this.traits & (traits | ~INLINED);
    this.isEmpty = false;
  }
}

/** In a tree that starts at a function: the entries with one path from there, wherever it was called. */
class MergedCalleeNode extends MergedNode {
  private readonly entries: number[] = [];

  add(at: number): void {
    this.entries.push(at);
    this.mergeTraits(at);
    this.shape.graph.addSelf(this, at);
    this.shape.graph.addSubtree(this, at);
  }

  leadsToMatch({ below }: MatchReach): boolean {
    return this.entries.some((at) => below[at]);
  }

  protected makeChildren(): TreeNode[] {
    const { links, symbol } = this.shape.graph;
    const children = new Map<number, MergedCalleeNode>();
    for (const parent of this.entries) {
      for (let at = links.firstChild[parent]; at; at = links.nextSibling[at])
        entry(children, symbol[at], () => new MergedCalleeNode(this.shape, this, symbol[at])).add(at);
    }
    return [...children.values()];
  }
}

/**
 * The entries whose innermost frames are this node's lineage. They are those where cost was spent or, in a tree
 * that starts at a function, its outermost calls.
 */
class CallerNode extends MergedNode {
  /** For each of those entries: itself, and its ancestor that comes next on the way out. */
  private readonly origins: number[] = [];
  private readonly next: number[] = [];

  static over(shape: Shape, parent: TreeNode | null, group: Group | null): CallerNode {
    const node = new CallerNode(shape, parent, 0, group);
    for (const at of entriesOf(shape.graph, group)) if (shape.graph.isSpentAt(at)) node.follow(at, at);
    return node;
  }

  /** Adds the path from `origin`, which has this node's function at the entry `at`. */
  add(origin: number, at = origin): void {
    this.mergeTraits(at);
    this.follow(origin, this.shape.graph.parent[at]);
  }

  leadsToMatch({ upward }: MatchReach): boolean {
    return this.next.some((at) => upward[at]);
  }

  private follow(origin: number, next: number): void {
    const { graph, root } = this.shape;
    this.origins.push(origin);
    this.next.push(next);
    if (root) graph.addSubtree(this, origin);
    else graph.addSelfToTotal(this, origin);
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
      if (symbol) entry(children, symbol, () => new CallerNode(shape, this, symbol)).add(this.origins[i], at);
    });
    return [...children.values()];
  }
}

function entriesOf(graph: CallGraph, group: Group | null): number[] {
  const { root = 0, end = graph.parent.length } = group ?? {};
  return Array.from({ length: end - root }, (_, i) => root + i);
}

function callsOfRoot({ graph, root }: Shape, group: Group | null): number[] {
  return entriesOf(graph, group).filter((at) => graph.symbol[at] === root);
}

function startAtRoot(shape: Shape, parent: TreeNode | null, group: Group | null): TreeNode {
  const { graph, direction, root } = shape;
  const node = new (direction === "callees" ? MergedCalleeNode : CallerNode)(shape, parent, root);
  for (const at of callsOfRoot(shape, group)) {
    if (graph.outermost()[at]) node.add(at);
    // A tree of callers has no other place for what the inner calls of a recursion spent.
    else if (direction === "callers") graph.addSelf(node, at);
  }
  return node;
}

/** Where threads are apart in a tree that starts at a function: the whole, or one thread. */
class ThreadsNode extends MergedNode {
  constructor(shape: Shape, parent: TreeNode | null, group: Group | null) {
    super(shape, parent, 0, group);
    for (const at of callsOfRoot(shape, group)) if (shape.graph.outermost()[at]) shape.graph.addSubtree(this, at);
  }

  leadsToMatch(reach: MatchReach): boolean {
    return this.children.some((child) => child.symbol || child.leadsToMatch(reach));
  }

  protected makeChildren(): TreeNode[] {
    const { shape, group } = this;
    if (group) return [startAtRoot(shape, this, group)];
    return shape.graph.groups.map((each) => new ThreadsNode(shape, this, each)).filter(({ size }) => size);
  }
}

export function makeTree(graph: CallGraph, direction: Direction, order: Order, root: number): TreeNode {
  const shape = { graph, direction, order, root };
  if (root) return graph.groups.length ? new ThreadsNode(shape, null, null) : startAtRoot(shape, null, null);
  return direction === "callees" ? new CalleeNode(shape, null, 0) : CallerNode.over(shape, null, null);
}

export const keysOf = (node: TreeNode) => node.lineage().map(({ key }) => key);

/** A tree of callers may be too large to search whole. */
const MOST_NODES_SEARCHED = 5000;

function nearestBelow(node: TreeNode, key: number): TreeNode | undefined {
  const queue = [node];
  for (let i = 0; i < queue.length && queue.length < MOST_NODES_SEARCHED; i++) {
    for (const child of queue[i].children) {
      if (child.key === key) return child;
      queue.push(child);
    }
  }
  return undefined;
}

/**
 * The node that these keys lead to, or the last one on the way that exists. Filters may have taken frames out
 * of the path since the keys were noted, or put some back.
 */
export function descend(root: TreeNode, keys: readonly number[]): TreeNode {
  let node = root;
  for (let next = 0; next < keys.length; next++) {
    const { children } = node;
    const childWith = (key: number) => children.find((each) => each.key === key);
    let found = next;
    while (found < keys.length && !childWith(keys[found])) found++;
    if (found < keys.length) next = found;
    const below = childWith(keys[next]) ?? nearestBelow(node, keys[next]);
    if (!below) break;
    node = below;
  }
  return node;
}
