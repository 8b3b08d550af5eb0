/** The call tree. It opens along the costliest path. */
import { TreeNode } from "../data/tree";
import { openMenu } from "./actions";
import { callColumns, costColumns, nameCell, nameColumn } from "./columns";
import { Context, View } from "./context";
import { treeChoices } from "./controls";
import { Child, choice, div, span, styled } from "./dom";
import { Table, rowsMovedBy } from "./table";

const INDENT = 14;
/** Deeper rows are indented no further, and say their depth. */
const MOST_INDENTS = 40;
/** A node starts open if it has this share of the whole, and is no deeper than MOST_INDENTS. */
const OPEN_SHARE = 0.1;

export class TreeView implements View {
  private readonly table = new Table<TreeNode>({
    classOf: (node) =>
      node === this.cursor ? "selected" : this.context.model.matches()?.[node.symbol] ? "matched" : "",
    click: (node) => this.moveTo(node, !this.isOpen(node)),
    openMenu: (event, node) => openMenu(this.context, event, node.symbol, node.thread),
  });
  readonly element = div("view tree", this.table.element);
  private readonly opened = new WeakMap<TreeNode, boolean>();
  private rows: TreeNode[] = [];
  private cursor: TreeNode | null = null;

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
    const columns = [
      ...costColumns(context, "Total", "total", wholeOf),
      ...costColumns(context, "Self", "self", wholeOf),
      ...callColumns<TreeNode>(context),
      nameColumn<TreeNode>("Function", (node) => this.subject(node)),
    ];
    this.table.show(columns, (this.rows = this.openRows()));
  }

  press(key: string): boolean {
    const { rows } = this;
    const at = Math.max(
      rows.findIndex((node) => node === this.cursor),
      0,
    );
    const node = rows[at];
    if (rowsMovedBy(key)) this.moveTo(rows[Math.max(Math.min(at + rowsMovedBy(key), rows.length - 1), 0)]);
    else if (key === "ArrowRight") this.moveTo(this.isOpen(node) ? (node.children[0] ?? node) : node, true);
    else if (key === "ArrowLeft")
      this.moveTo(this.isOpen(node) && node.children.length ? node : (node.parent ?? node), false);
    else return false;
    return true;
  }

  private moveTo(node: TreeNode, isOpen = this.isOpen(node)): void {
    this.cursor = node;
    this.opened.set(node, isOpen);
    this.context.store.amend({ selected: node.symbol });
    this.table.reveal(this.rows.indexOf(node));
  }

  private isOpen(node: TreeNode): boolean {
    return (
      this.opened.get(node) ?? (node.depth < MOST_INDENTS && node.size >= OPEN_SHARE * this.context.model.tree().size)
    );
  }

  private openRows(): TreeNode[] {
    const rows = [];
    const pending = [this.context.model.tree()];
    for (let node; (node = pending.pop());) {
      rows.push(node);
      if (this.isOpen(node)) for (let i = node.children.length; i--;) pending.push(node.children[i]);
    }
    return rows;
  }

  private subject(node: TreeNode): Child[] {
    const arrow = !node.children.length ? "" : this.isOpen(node) ? "open" : "closed";
    return [
      styled(span(`arrow ${arrow}`), { marginLeft: `${Math.min(node.depth, MOST_INDENTS) * INDENT}px` }),
      node.depth > MOST_INDENTS && span("badge", String(node.depth)),
      ...(node.symbol ? nameCell(this.context, node, node.traits) : [span("name", node.name)]),
    ];
  }
}
