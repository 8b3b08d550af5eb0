/** Source files with the cost of each line. Of a file that is not in the page, only the lines with a cost. */
import { basename, briefName } from "../../data/format";
import { FileCosts, LineCost, costliestLineOf } from "../../data/lines";
import { Context, View } from "../context";
import { Child, button, div, element, fill, having, span } from "../widgets/dom";
import { Column, Table } from "../widgets/table";
import { openMenu } from "./actions";
import { SHARE_WIDTH, minor, nameColumn, numberColumn, shareCell } from "./columns";

const MOST_HOT_LINES = 100;
const LEAST_CODE_WIDTH = 480;

export class SourceView implements View {
  private readonly files = new Table<FileCosts>({
    label: "Files",
    move: ({ file }) => this.context.store.set({ file, line: 0 }, "arrows"),
    activate: ({ file }) => this.context.store.set({ file, line: 0 }),
    openMenu: (point) => openMenu(this.context, point, 0),
  });
  private readonly hotLines = new Table<LineCost>({
    label: "Hottest lines",
    move: ({ file, line }) => this.context.store.set({ file, line }, "arrows"),
    activate: ({ file, line }) => this.context.store.set({ file, line }),
    openMenu: (point, { symbols }) => openMenu(this.context, point, [...symbols][0]),
  });
  private readonly lines = new Table<number>({
    label: "Lines",
    leastSubjectWidth: LEAST_CODE_WIDTH,
    move: (line) => this.context.store.amend({ file: this.file?.file, line }),
    activate: (line) => this.context.store.amend({ file: this.file?.file, line }),
    openMenu: (point, line) => openMenu(this.context, point, this.symbolsAt(line)[0] ?? 0),
  });
  private readonly bar = div("bar");
  private readonly caution = div("notice caution");
  readonly element = div(
    "view source",
    element("section", "side", this.files.element, this.hotLines.element),
    div("view", this.bar, this.caution, this.lines.element),
  );
  private file: FileCosts | undefined;

  constructor(private readonly context: Context) {}

  controls(): Child[] {
    return [this.context.model.lines().length > 0 && button("Go to hottest line", () => this.showHottest())];
  }

  render(): void {
    const { model, state, profile } = this.context;
    const place = this.place();
    const file = (this.file = model.files().find((each) => each.file === place?.file));
    const source = file && profile.sources.get(file.file);
    const text = source?.lines ?? [];
    const numbers = [...new Set([...text.map((_, i) => i + 1), ...(file?.lines.keys() ?? [])])].sort((a, b) => a - b);
    const line = (place?.file === state.file && state.line) || place?.line;
    const hottest = model.lines().filter(({ self }, rank) => self && rank < MOST_HOT_LINES);
    fill(this.bar, file && span("path", file.file), !source && span("hint", this.whyNoText()));
    fill(this.caution, source?.caution && `Caution: ${source.caution}`).hidden = !source?.caution;
    this.files.show(this.fileColumns(), model.files(), file ? model.files().indexOf(file) : -1);
    const isShown = (each: LineCost) => each.file === file?.file && each.line === line;
    this.hotLines.show(this.hotLineColumns(), hottest, hottest.findIndex(isShown));
    this.lines.show(this.lineColumns(text), numbers, numbers.indexOf(line ?? 0));
  }

  focus(): void {
    this.lines.element.focus();
  }

  press(key: string): boolean {
    if (key === "h") this.showHottest();
    return key === "h" || this.lines.press(key);
  }

  private showHottest(): void {
    const [hottest] = this.context.model.lines();
    if (hottest) this.context.store.set({ file: hottest.file, line: hottest.line });
  }

  /** The hottest line of the chosen file, or else of the selected function, or else of all. */
  private place(): LineCost | undefined {
    const { model, state } = this.context;
    const lines = model.lines();
    const inFile = lines.find(({ file }) => file === state.file);
    return inFile ?? (state.selected ? costliestLineOf(lines, state.selected) : lines[0]);
  }

  private whyNoText(): string {
    const { model, state, profile } = this.context;
    if (!model.lines().length) return "This profile has no line numbers.";
    if (!this.file) return `There are no lines for ${briefName(profile.symbols[state.selected].name)}.`;
    return profile.sources.size
      ? "This file costs too little to be in the page."
      : "For the text of the lines, use cairn view --embed-source.";
  }

  private symbolsAt(line: number): number[] {
    return [...(this.file?.lines.get(line)?.symbols ?? [])];
  }

  private selfColumn(): Column<{ self: number }> {
    const cell = ({ self }: { self: number }) => shareCell(self, this.context.figures.whole);
    return { title: "Self", width: SHARE_WIDTH, className: "number share", cell };
  }

  private fileColumns(): Column<FileCosts>[] {
    const hasText = (file: string) => this.context.profile.sources.get(file)?.lines.length;
    const name = ({ file }: FileCosts) => [
      having(span(hasText(file) ? "name" : "name hint", basename(file)), { title: file }),
    ];
    return [this.selfColumn(), nameColumn("File", name)];
  }

  private hotLineColumns(): Column<LineCost>[] {
    const name = ({ file, line }: LineCost) => [having(span("name", basename(file)), { title: file }), `:${line}`];
    return [this.selfColumn(), nameColumn("Hottest lines", name)];
  }

  private lineColumns(text: string[]): Column<number>[] {
    const { figures, profile } = this.context;
    const costColumns = (title: string, kind: "self" | "total"): Column<number>[] => {
      const costAt = (line: number) => this.file?.lines.get(line)?.[kind] ?? 0;
      const share = (line: number) => (costAt(line) ? shareCell(costAt(line), figures.whole) : []);
      return [
        numberColumn(title, (line) => costAt(line) || null, figures.cost),
        minor({ title: "%", width: SHARE_WIDTH, className: "number share", cell: share }),
      ];
    };
    const namesAt = (line: number) => this.symbolsAt(line).map((symbol) => briefName(profile.symbols[symbol].name));
    return [
      ...costColumns("Self", "self"),
      ...costColumns("Total", "total"),
      { title: "Line", width: 56, className: "number hint", cell: (line) => [String(line)] },
      {
        title: text.length ? "Text" : "Functions",
        className: "code",
        cell: (line) => [text[line - 1] ?? span("hint", [...new Set(namesAt(line))].join(", "))],
      },
    ];
  }
}
