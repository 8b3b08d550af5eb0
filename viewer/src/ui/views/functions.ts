/** The table of functions, beside the details of the selected one. */
import { FunctionRow } from "../../data/functions";
import { derived } from "../../data/memo";
import { Context, View } from "../context";
import { Sort } from "../state";
import { Child, div, span, toggle } from "../widgets/dom";
import { Column, Table } from "../widgets/table";
import { openMenu, selecting } from "./actions";
import { callColumns, costColumns, nameCell, nameColumn } from "./columns";
import { threadsChoice } from "./controls";
import { FunctionPanel } from "./function_panel";

/** In a diff, what changed most comes first. */
const MAGNITUDES: Record<Sort, (row: FunctionRow) => number> = {
  self: (row) => Math.abs(row.self - row.selfBefore),
  total: (row) => Math.abs(row.total - row.totalBefore),
  calls: (row) => row.count,
  name: () => 0,
};

export class FunctionsView implements View {
  private readonly table = new Table<FunctionRow>({
    label: "Functions",
    move: (row) => this.context.store.set(selecting(row), "arrows"),
    activate: (row) => this.context.store.set(selecting(row)),
    openMenu: (point, row) => openMenu(this.context, point, row.symbol, row.thread),
  });
  private readonly panel = new FunctionPanel(this.context);
  readonly element = div("view functions", this.table.element, this.panel.element);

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
    return [
      threadsChoice(this.context),
      this.context.profile.about.isDiff && span("hint", "Changes are % of the whole before; ~ is noise."),
      this.context.model.areTotalsEstimated() && span("hint", "Under a filter, these figures are estimates."),
    ];
  }

  render(): void {
    const { selected, selectedThread } = this.context.state;
    const rows = this.rows();
    const candidates = rows.filter(({ symbol }) => symbol === selected);
    const row = candidates.find(({ thread }) => thread?.id === selectedThread) ?? candidates[0] ?? rows[0];
    this.panel.show(row);
    this.table.show(this.columns(), rows, rows.indexOf(row));
  }

  focus(): void {
    this.table.element.focus();
  }

  press(key: string): boolean {
    return this.table.press(key);
  }

  private columns(): Column<FunctionRow>[] {
    const { context } = this;
    const { state, store } = context;
    const sorter = (title: string, sort: Sort) => toggle(title, state.sort === sort, () => store.set({ sort }));
    const thread: Column<FunctionRow> = {
      title: "Thread",
      width: 140,
      className: "text",
      cell: (row) => [row.thread?.label],
    };
    return [
      ...costColumns<FunctionRow>(context, sorter("Self", "self"), "self"),
      ...costColumns<FunctionRow>(context, sorter("Total", "total"), "total"),
      ...callColumns<FunctionRow>(context.model.countsCalls(), sorter("Calls", "calls")),
      ...(state.perThread ? [thread] : []),
      nameColumn(sorter("Function", "name"), (row, width) => nameCell(context, row, width)),
    ];
  }
}
