/** The call tree. It opens along the costliest paths or, during a search, along those to the matches. */
import { entry } from "../../data/arrays";
import { derived } from "../../data/memo";
import { TreeNode, descend, keysOf, reachOfMatches } from "../../data/tree";
import { Context, View } from "../context";
import { Child, choice, div, span, styled } from "../widgets/dom";
import { Table } from "../widgets/table";
import { openMenu, selecting } from "./actions";
import { callColumns, costColumns, nameCell, nameColumn } from "./columns";
import { treeChoices } from "./controls";

const WIDEST_INDENT = 14;
const NARROWEST_INDENT = 6;
const ARROW_WIDTH = 16;
/** Indents take at most this share of the column. Deeper rows are indented no further, and say their depth. */
const INDENTS_SHARE = 0.5;
/** A node starts open if it has this share of the whole, and is no deeper than DEEPEST_OPEN. */
const OPEN_SHARE = 0.1;
const DEEPEST_OPEN = 40;
/** A search opens no more nodes once there are this many rows. */
const MOST_ROWS_FOUND = 20000;

/** What the reader has opened and closed. It goes by keys, so it outlives the nodes when a filter changes. */
interface Fold {
  isOpen?: boolean;
  children: Map<number, Fold>;
}

const newFold = (): Fold => ({ children: new Map() });

interface Row {
  node: TreeNode;
  fold: Fold;
  isOpen: boolean;
}

export class TreeView implements View {
  private readonly table = new Table<Row>({
    label: "Call tree",
    role: "treegrid",
    propertiesOf: ({ node, isOpen }) => ({
      className: this.isMatch(node) ? "matched" : "",
      ariaLevel: String(node.depth + 1),
      ariaExpanded: node.children.length ? String(isOpen) : null,
    }),
    move: ({ node }) => this.select(node),
    activate: (row) => this.setOpen(row, !row.isOpen),
    openMenu: (point, { node }) => openMenu(this.context, point, node.symbol, node.thread),
  });
  readonly element = div("view tree", this.table.element);
  private rows: Row[] = [];
  private cursor = 0;
  private deepest = 0;

  private readonly reach = derived(
    () => [this.context.model.graph(), this.context.model.matches()],
    (graph, matches) => matches && reachOfMatches(graph, matches),
  );
  private readonly folds = derived(() => {
    const { search, direction, root, perThread } = this.context.state;
    return [search, direction, root, perThread];
  }, newFold);
  private readonly selected = derived(() => [this.context.model.tree(), this.context.state.row], descend);

  constructor(private readonly context: Context) {}

  controls(): Child[] {
    const { state, store } = this.context;
    const shares = choice(
      [
        [false, "% of all"],
        [true, "% of parent"],
      ],
      state.relative,
      (relative) => store.set({ relative }),
    );
    return [...treeChoices(this.context), !this.context.profile.about.isDiff && shares];
  }

  render(): void {
    const { context } = this;
    const wholeOf = ({ parent }: TreeNode) => (context.state.relative && parent ? parent.total : context.figures.whole);
    const wholeName = context.state.relative ? "the parent's total" : undefined;
    const columns = [
      ...costColumns(context, "Total", "total", wholeOf, wholeName),
      ...costColumns(context, "Self", "self", wholeOf, wholeName),
      ...callColumns<TreeNode>(context.model.isTrace()),
    ].map((column) => ({ ...column, cell: ({ node }: Row, width: number) => column.cell(node, width) }));
    this.rows = this.openRows();
    this.deepest = this.rows.reduce((most, { node }) => Math.max(most, node.depth), 1);
    this.cursor = this.rows.findIndex(({ node }) => node === this.selected());
    if (this.cursor < 1 && this.reach()) this.cursor = this.rows.findIndex(({ node }) => this.isMatch(node));
    const subject = nameColumn<Row>("Function", (row, width) => this.subject(row, width));
    this.table.show([...columns, subject], this.rows, (this.cursor = Math.max(this.cursor, 0)));
  }

  focus(): void {
    this.table.element.focus();
  }

  press(key: string): boolean {
    const row = this.rows[this.cursor];
    const { node, isOpen } = row;
    if (key === "ArrowRight" && isOpen) this.select(this.childrenShown(node)[0] ?? node);
    else if (key === "ArrowLeft" && (!isOpen || !node.children.length)) this.select(node.parent ?? node);
    else if (key === "ArrowRight" || key === "ArrowLeft") this.setOpen(row, !isOpen);
    else return this.table.press(key);
    return true;
  }

  findNext(step: number): void {
    const inTurn = [...this.rows.slice(this.cursor + 1), ...this.rows.slice(0, this.cursor)];
    const found = (step > 0 ? inTurn : inTurn.reverse()).find(({ node }) => this.isMatch(node));
    if (found) this.select(found.node);
  }

  private isMatch({ symbol }: TreeNode): boolean {
    return Boolean(this.context.model.matches()?.[symbol]);
  }

  private select(node: TreeNode): void {
    this.context.store.amend({ row: keysOf(node), ...selecting(node) });
  }

  private setOpen({ node, fold }: Row, isOpen: boolean): void {
    fold.isOpen = isOpen;
    this.select(node);
  }

  /** On the way to a match, the branches that have none are left out. */
  private childrenShown(node: TreeNode): TreeNode[] {
    const reach = this.reach();
    if (!reach || this.isMatch(node) || (node.parent && !node.leadsToMatch(reach))) return node.children;
    return node.children.filter((child) => this.isMatch(child) || child.leadsToMatch(reach));
  }

  private openRows(): Row[] {
    const [tree, reach] = [this.context.model.tree(), this.reach()];
    const aboveSelected = new Set([tree, ...(this.selected().parent?.lineage() ?? [])]);
    const rows: Row[] = [];
    const startsOpen = (node: TreeNode) =>
      reach
        ? rows.length < MOST_ROWS_FOUND && node.leadsToMatch(reach)
        : node.depth < DEEPEST_OPEN && node.size >= OPEN_SHARE * tree.size;
    const pending: [TreeNode, Fold][] = [[tree, this.folds()]];
    for (let next; (next = pending.pop());) {
      const [node, fold] = next;
      // The way to the selected row is open, and stays so when the selection moves on.
      if (!reach && aboveSelected.has(node)) fold.isOpen ??= true;
      const isOpen = fold.isOpen ?? startsOpen(node);
      rows.push({ node, fold, isOpen });
      if (!isOpen) continue;
      for (const child of [...this.childrenShown(node)].reverse())
        pending.push([child, entry(fold.children, child.key, newFold)]);
    }
    return rows;
  }

  private subject({ node, isOpen }: Row, width: number): Child[] {
    const room = width * INDENTS_SHARE;
    const step = Math.max(Math.min(Math.floor(room / this.deepest), WIDEST_INDENT), NARROWEST_INDENT);
    const indent = Math.min(node.depth * step, room);
    const arrow = !node.children.length ? "" : isOpen ? "open" : "closed";
    return [
      styled(span(`arrow ${arrow}`), { marginLeft: `${indent}px` }),
      node.depth * step > room && span("badge depth", String(node.depth)),
      ...(node.symbol
        ? nameCell(this.context, node, width - indent - ARROW_WIDTH, node.traits)
        : [span("name", node.name)]),
    ];
  }
}
