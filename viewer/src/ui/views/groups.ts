/** Costs by module, command, cgroup or label. A row leads to the stacks of its group. */
import { GroupRow, LABEL_PREFIX } from "../../data/groups";
import { derived } from "../../data/memo";
import { searchPattern } from "../../rules/search";
import { formatCount } from "../../rules/units";
import { Context, View } from "../context";
import { NameList } from "../state";
import { Child, Point, button, div, element, followKeys, having, picker, span } from "../widgets/dom";
import { Column, Table } from "../widgets/table";
import { costColumns, minor, nameColumn, numberColumn } from "./columns";

const LIST_OF_GROUPING: Record<string, NameList | undefined> = {
  module: "modules",
  command: "commands",
  cgroup: "cgroups",
};

const titleOf = (by: string) =>
  by.startsWith(LABEL_PREFIX) ? by.slice(LABEL_PREFIX.length) : by[0].toUpperCase() + by.slice(1);
const nameOf = ({ value }: GroupRow) => value || "[unknown]";

export class GroupsView implements View {
  private readonly table = new Table<GroupRow>({
    label: "Groups",
    activate: (row) => this.keep([row.value]),
    openMenu: (point, row) => this.openMenu(point, row),
  });
  private readonly numbers = having(element("input"), {
    placeholder: "Keep FROM..TO",
    ariaLabel: "Keep a range of values",
    size: 14,
  });
  readonly element = div("view groups", this.table.element);

  private readonly rows = derived(
    () => [this.context.model.groups(), this.context.state.search],
    (rows, search) => {
      const pattern = searchPattern(search);
      return rows.filter((row) => pattern.test(nameOf(row)));
    },
  );
  private readonly hasNumbers = derived(
    () => [this.by],
    (by) =>
      this.context.profile.labelSets.some((set) =>
        set.some(({ name, isNumber }) => isNumber && LABEL_PREFIX + name === by),
      ),
  );

  constructor(private readonly context: Context) {
    followKeys(this.numbers, (key) => {
      if (key === "Enter" && this.numbers.value) this.keep([this.numbers.value.trim()]);
      return key === "Enter";
    });
  }

  private get by(): string {
    return this.context.model.grouping() ?? "module";
  }

  controls(): Child[] {
    const { store, state, model } = this.context;
    const rows = this.rows();
    const options = model.groupings().map((by): [string, string] => [by, `By ${by.replace(LABEL_PREFIX, "label ")}`]);
    return [
      picker("Group by", options, this.by, (by) => store.set({ by })),
      this.hasNumbers() && this.numbers,
      state.search &&
        rows.length > 0 &&
        button(`Keep these ${rows.length}`, () => this.keep(rows.map(({ value }) => value))),
    ];
  }

  render(): void {
    const { context, by } = this;
    const counted = context.model.isTrace() ? "Calls" : "Samples";
    const pid: Column<GroupRow> = { title: "PID", width: 76, className: "number", cell: (row) => [row.pid] };
    const columns = [
      ...costColumns<GroupRow>(context, by === "module" ? "Self" : "Cost", "self"),
      ...(by === "module" ? costColumns<GroupRow>(context, "Total", "total") : []),
      minor(numberColumn<GroupRow>(counted, ({ count }) => Math.round(count), formatCount)),
      ...(this.rows().some((row) => row.pid) ? [pid] : []),
      nameColumn<GroupRow>(titleOf(by), (row) => [having(span("name", nameOf(row)), { title: nameOf(row) })]),
    ];
    this.table.show(columns, this.rows());
  }

  focus(): void {
    this.table.element.focus();
  }

  press(key: string): boolean {
    return this.table.press(key);
  }

  /** Replaces any earlier choice among these groups, and shows their stacks. */
  private keep(values: string[]): void {
    const { store, state } = this.context;
    const list = LIST_OF_GROUPING[this.by];
    const prefix = `${this.by.slice(LABEL_PREFIX.length)}=`;
    const labels = [
      ...state.labels.filter((each) => !each.startsWith(prefix)),
      ...values.map((value) => prefix + value),
    ];
    store.set({ view: "flame", search: "", ...(list ? { [list]: values } : { labels }) });
  }

  private openMenu(point: Point, row: GroupRow): void {
    const { menu, store, state } = this.context;
    menu.show(
      point,
      div("heading", nameOf(row)),
      menu.item("Keep only its stacks", () => this.keep([row.value])),
      this.by === "module" &&
        menu.item("Hide this module", () => store.set({ hideModules: [...state.hideModules, row.value] })),
    );
  }
}
