/** The table of functions, beside the details of the selected one. */
import { FunctionRow } from "../data/functions";
import { derived } from "../data/memo";
import { openMenu } from "./actions";
import { callColumns, costColumns, nameCell, nameColumn } from "./columns";
import { Context, View } from "./context";
import { threadsChoice } from "./controls";
import { Child, div, toggle } from "./dom";
import { FunctionPanel } from "./function_panel";
import { Sort } from "./state";
import { Column, Table, rowsMovedBy } from "./table";

/** In a diff, what changed most comes first. */
const MAGNITUDES: Record<Sort, (row: FunctionRow) => number> = {
  self: (row) => Math.abs(row.self - row.selfBefore),
  total: (row) => Math.abs(row.total - row.totalBefore),
  calls: (row) => row.count,
  name: () => 0,
};

export class FunctionsView implements View {
  private readonly table = new Table<FunctionRow>({
    classOf: (row) => (row === this.selected ? "selected" : ""),
    click: (row) => this.select(row),
    openMenu: (event, row) => openMenu(this.context, event, row.symbol, row.thread),
  });
  private readonly panel = new FunctionPanel(this.context);
  readonly element = div("view functions", this.table.element, this.panel.element);
  private selected: FunctionRow | undefined;

  private readonly rows = derived(
    () => [this.context.model.functions(), this.context.model.matches(), this.context.state.sort],
    (rows, matches, sort) => {
      const { symbols } = this.context.profile;
      const magnitude = MAGNITUDES[sort];
      const byName = (a: FunctionRow, b: FunctionRow) => (symbols[a.symbol].name < symbols[b.symbol].name ? -1 : 1);
      return rows
        .filter(({ symbol }) => !matches || matches[symbol])
        .sort((a, b) => magnitude(b) - magnitude(a) || (sort !== "name" && b.size - a.size) || byName(a, b));
    },
  );

  constructor(private readonly context: Context) {}

  controls(): Child[] {
    return [threadsChoice(this.context)];
  }

  render(): void {
    const rows = this.rows();
    const candidates = rows.filter(({ symbol }) => symbol === this.context.state.selected);
    this.selected = candidates.find(({ thread }) => thread === this.selected?.thread) ?? candidates[0] ?? rows[0];
    this.table.show(this.columns(), rows);
    this.table.reveal(rows.indexOf(this.selected));
    this.panel.show(this.selected);
  }

  press(key: string): boolean {
    const rows = this.rows();
    if (!rowsMovedBy(key) || !this.selected) return false;
    this.selected = rows[Math.max(Math.min(rows.indexOf(this.selected) + rowsMovedBy(key), rows.length - 1), 0)];
    this.context.store.amend({ selected: this.selected.symbol });
    return true;
  }

  private select(row: FunctionRow): void {
    this.selected = row;
    this.context.store.set({ selected: row.symbol });
  }

  private columns(): Column<FunctionRow>[] {
    const { context } = this;
    const { state, store } = context;
    const sorter = (title: string, sort: Sort) => toggle(title, state.sort === sort, () => store.set({ sort }));
    const thread: Column<FunctionRow> = {
      title: "Thread",
      width: "140px",
      className: "text",
      cell: (row) => [row.thread?.label],
    };
    return [
      ...costColumns<FunctionRow>(context, sorter("Self", "self"), "self"),
      ...costColumns<FunctionRow>(context, sorter("Total", "total"), "total"),
      ...callColumns<FunctionRow>(context, sorter("Calls", "calls")),
      ...(state.perThread ? [thread] : []),
      nameColumn(sorter("Function", "name"), (row) => nameCell(context, row)),
    ];
  }
}
