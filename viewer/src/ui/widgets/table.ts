/** A table that has elements only for the rows in view. It is one stop for Tab, and the arrows move within it. */
import { Child, MENU_KEY, Point, div, fill, followKeys, having, keepingFocus, rowAfterKey, styled } from "./dom";

const LINE_HEIGHT = 24;
const SPARE_LINES = 8;
/** Minor columns give way, the last first, to leave the subject this many pixels. */
const LEAST_SUBJECT_WIDTH = 240;

export interface Column<Row> {
  title: Child;
  /** In pixels. The one column that has none is the row's subject, and takes the rest. */
  width?: number;
  isMinor?: boolean;
  className: string;
  cell(row: Row, width: number): Child[];
}

export interface TableOptions<Row> {
  label: string;
  role?: "treegrid";
  leastSubjectWidth?: number;
  propertiesOf?(row: Row): Partial<HTMLElement>;
  /** An arrow key has moved the cursor there. */
  move?(row: Row): void;
  /** It was clicked, or Enter was pressed on it. */
  activate(row: Row): void;
  openMenu(point: Point, row: Row): void;
}

let tableCount = 0;

export class Table<Row> {
  private readonly head = having(div("row head"), { role: "row" });
  private readonly body = having(div("body"), { role: "rowgroup" });
  readonly element = div("table", this.head, this.body);
  private readonly cursorId = `cursor-${tableCount++}`;
  private allColumns: Column<Row>[] = [];
  private columns: Column<Row>[] = [];
  private subjectWidth = 0;
  private rows: Row[] = [];
  private cursor = -1;

  constructor(private readonly options: TableOptions<Row>) {
    having(this.element, { role: options.role ?? "grid", ariaLabel: options.label, tabIndex: 0 });
    this.element.onscroll = () => this.renderRows();
    followKeys(this.element, (key) => this.press(key));
    new ResizeObserver(() => this.render()).observe(this.element);
  }

  /** `cursor` is the index of the selected row, which is brought into view; or -1. */
  show(columns: Column<Row>[], rows: Row[], cursor = -1): void {
    this.allColumns = columns;
    this.rows = rows;
    this.cursor = cursor;
    this.element.ariaRowCount = String(rows.length + 1);
    styled(this.body, { height: `${rows.length * LINE_HEIGHT}px`, paddingTop: "0" });
    this.revealCursor();
    this.render();
  }

  press(key: string): boolean {
    const { rows, options } = this;
    const next = rowAfterKey(key, this.cursor, rows.length);
    if (!rows.length || (next === undefined && key !== "Enter" && key !== MENU_KEY)) return false;
    this.cursor = next ?? Math.max(this.cursor, 0);
    this.revealCursor();
    this.renderRows();
    if (key === "Enter") options.activate(rows[this.cursor]);
    else if (key === MENU_KEY) options.openMenu(this.pointOfCursor(), rows[this.cursor]);
    else options.move?.(rows[this.cursor]);
    return true;
  }

  private pointOfCursor(): Point {
    const { left, top, width } = this.body.getBoundingClientRect();
    return { clientX: left + width - this.subjectWidth, clientY: top + (this.cursor + 0.5) * LINE_HEIGHT };
  }

  private revealCursor(): void {
    const { scrollTop, clientHeight } = this.element;
    const y = this.cursor * LINE_HEIGHT;
    if (this.cursor >= 0 && (y < scrollTop || y + 2 * LINE_HEIGHT > scrollTop + clientHeight))
      this.element.scrollTop = y - (clientHeight - 2 * LINE_HEIGHT) / 2;
  }

  private chooseColumns(): void {
    const columns = (this.columns = [...this.allColumns]);
    let room = columns.reduce((rest, { width = 0 }) => rest - width, this.element.clientWidth);
    for (let i = columns.length - 1; i >= 0 && room < (this.options.leastSubjectWidth ?? LEAST_SUBJECT_WIDTH); i--) {
      if (columns[i].isMinor) room += columns.splice(i, 1)[0].width ?? 0;
    }
    this.subjectWidth = Math.max(room, LEAST_SUBJECT_WIDTH / 2);
  }

  private render(): void {
    this.chooseColumns();
    const track = ({ width }: Column<Row>) => (width ? `${width}px` : `minmax(${LEAST_SUBJECT_WIDTH / 2}px, 1fr)`);
    this.element.style.setProperty("--columns", this.columns.map(track).join(" "));
    const headerOf = ({ title, className }: Column<Row>) => having(div(className, title), { role: "columnheader" });
    keepingFocus(this.head, () => fill(this.head, ...this.columns.map(headerOf)));
    this.renderRows();
  }

  private renderRows(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / LINE_HEIGHT) - SPARE_LINES, 0);
    const shown = this.rows.slice(first, (scrollTop + clientHeight) / LINE_HEIGHT + SPARE_LINES);
    fill(styled(this.body, { paddingTop: `${first * LINE_HEIGHT}px` }), ...shown.map((_, i) => this.line(first + i)));
    if (this.body.querySelector(".selected")) this.element.setAttribute("aria-activedescendant", this.cursorId);
    else this.element.removeAttribute("aria-activedescendant");
  }

  private line(index: number): HTMLElement {
    const { options } = this;
    const row = this.rows[index];
    const cells = this.columns.map((column) =>
      having(div(column.className, ...column.cell(row, column.width ?? this.subjectWidth)), { role: "gridcell" }),
    );
    const line = having(div("", ...cells), {
      role: "row",
      ariaRowIndex: String(index + 2),
      onclick: () => options.activate(row),
      oncontextmenu: (event) => {
        event.preventDefault();
        options.openMenu(event, row);
      },
      ...options.propertiesOf?.(row),
    });
    line.classList.add("row");
    if (index === this.cursor) having(line, { id: this.cursorId, ariaSelected: "true" }).classList.add("selected");
    return line;
  }
}
