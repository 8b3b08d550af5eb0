/** Source files with the cost of each line. Of a file that is not in the page, only the lines with a cost. */
import { basename } from "../data/format";
import { FileCosts, hottestLine } from "../data/lines";
import { openMenu } from "./actions";
import { nameColumn, numberColumn, shareCell } from "./columns";
import { Context, View } from "./context";
import { Child, div, element, fill, span } from "./dom";
import { Column, Table } from "./table";

export class SourceView implements View {
  private readonly files = new Table<FileCosts>({
    classOf: (file) => (file === this.file ? "selected" : ""),
    click: ({ file }) => this.context.store.set({ file }),
    openMenu: (event) => openMenu(this.context, event, 0),
  });
  private readonly lines = new Table<number>({
    classOf: (line) => (line === this.hottest ? "selected" : ""),
    click: () => {},
    openMenu: (event, line) => openMenu(this.context, event, this.symbolsAt(line)[0] ?? 0),
  });
  private readonly bar = div("bar");
  readonly element = div(
    "view source",
    element("aside", "", this.files.element),
    div("view", this.bar, this.lines.element),
  );
  private file: FileCosts | undefined;
  private hottest = 0;

  constructor(private readonly context: Context) {}

  controls(): Child[] {
    return [];
  }

  render(): void {
    const { model, state, profile } = this.context;
    const files = model.files();
    const ofFunction = state.file ? null : hottestLine(files, state.selected);
    const file = (this.file = ofFunction?.file ?? files.find((each) => each.file === state.file) ?? files[0]);
    const costs = [...(file?.lines.values() ?? [])];
    this.hottest = ofFunction?.cost.line ?? costs.sort((a, b) => b.self - a.self || b.total - a.total)[0]?.line;
    const source = profile.sources.get(file?.file);
    const text = source?.lines ?? [];
    const numbers = [...new Set([...text.map((_, i) => i + 1), ...costs.map(({ line }) => line)])].sort(
      (a, b) => a - b,
    );
    fill(this.bar, file && span("path", file.file), span("hint", source?.caution ?? this.whyNoText()));
    this.files.show(this.fileColumns(), files);
    this.lines.show(this.lineColumns(text), numbers);
    this.lines.reveal(numbers.indexOf(this.hottest));
  }

  private whyNoText(): string {
    if (!this.file) return "This profile has no line numbers.";
    return this.context.profile.sources.size
      ? "This file costs too little to be in the page."
      : "For the text of the lines, use cairn view --embed-source.";
  }

  private symbolsAt(line: number): number[] {
    return [...(this.file?.lines.get(line)?.symbols ?? [])];
  }

  private fileColumns(): Column<FileCosts>[] {
    const { figures, profile } = this.context;
    const name = ({ file }: FileCosts) =>
      Object.assign(span(profile.sources.get(file)?.lines.length ? "name" : "name hint", basename(file)), {
        title: file,
      });
    return [
      { title: "Self", width: "76px", className: "number share", cell: ({ self }) => shareCell(self, figures.whole) },
      nameColumn("File", (file) => [name(file)]),
    ];
  }

  private lineColumns(text: string[]): Column<number>[] {
    const { figures, profile } = this.context;
    const costColumns = (title: string, kind: "self" | "total"): Column<number>[] => {
      const costAt = (line: number) => this.file?.lines.get(line)?.[kind] ?? 0;
      const share = (line: number) => (costAt(line) ? shareCell(costAt(line), figures.whole) : []);
      return [
        numberColumn(title, (line) => costAt(line) || null, figures.cost),
        { title: "%", width: "76px", className: "number share", cell: share },
      ];
    };
    const functionsAt = (line: number) =>
      span(
        "hint",
        this.symbolsAt(line)
          .map((symbol) => profile.symbols[symbol].name)
          .join(", "),
      );
    return [
      ...costColumns("Self", "self"),
      ...costColumns("Total", "total"),
      { title: "Line", width: "64px", className: "number hint", cell: (line) => [String(line)] },
      {
        title: "",
        width: "minmax(200px, 1fr)",
        className: "code",
        cell: (line) => [text[line - 1] ?? functionsAt(line)],
      },
    ];
  }
}
