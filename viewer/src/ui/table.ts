/** A table that has elements only for the rows in view. */
import { Child, div, fill, styled } from "./dom";

const LINE_HEIGHT = 24;
const SPARE_LINES = 8;

export interface Column<Row> {
  title: Child;
  /** As a track of a CSS grid. */
  width: string;
  className: string;
  cell(row: Row): Child[];
}

export interface RowHandlers<Row> {
  classOf?(row: Row): string;
  click(row: Row): void;
  openMenu(event: MouseEvent, row: Row): void;
}

export class Table<Row> {
  private readonly head = Object.assign(div("row head"), { role: "row" });
  private readonly body = div("body");
  readonly element = Object.assign(div("table", this.head, this.body), { role: "table" });
  private columns: Column<Row>[] = [];
  private rows: Row[] = [];

  constructor(private readonly handlers: RowHandlers<Row>) {
    this.element.onscroll = () => this.renderRows();
    new ResizeObserver(() => this.renderRows()).observe(this.element);
  }

  show(columns: Column<Row>[], rows: Row[]): void {
    this.columns = columns;
    this.rows = rows;
    this.element.style.setProperty("--columns", columns.map(({ width }) => width).join(" "));
    fill(
      this.head,
      ...columns.map(({ title, className }) => Object.assign(div(className, title), { role: "columnheader" })),
    );
    styled(this.body, { height: `${rows.length * LINE_HEIGHT}px` });
    this.renderRows();
  }

  /** Scrolls to a row, unless it is in view. */
  reveal(index: number): void {
    const { scrollTop, clientHeight } = this.element;
    const y = index * LINE_HEIGHT;
    if (index >= 0 && (y < scrollTop || y + 2 * LINE_HEIGHT > scrollTop + clientHeight))
      this.element.scrollTop = y - clientHeight / 2;
  }

  private renderRows(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / LINE_HEIGHT) - SPARE_LINES, 0);
    const shown = this.rows.slice(first, (scrollTop + clientHeight) / LINE_HEIGHT + SPARE_LINES);
    fill(styled(this.body, { paddingTop: `${first * LINE_HEIGHT}px` }), ...shown.map((row) => this.line(row)));
  }

  private line(row: Row): HTMLElement {
    const { handlers } = this;
    const cells = this.columns.map((column) =>
      Object.assign(div(column.className, ...column.cell(row)), { role: "cell" }),
    );
    return Object.assign(div(`row ${handlers.classOf?.(row) ?? ""}`, ...cells), {
      role: "row",
      onclick: () => handlers.click(row),
      oncontextmenu: (event: MouseEvent) => handlers.openMenu(event, row),
    });
  }
}

/** How many rows an arrow or paging key moves by; 0 for other keys. */
export function rowsMovedBy(key: string): number {
  return { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20 }[key] ?? 0;
}
