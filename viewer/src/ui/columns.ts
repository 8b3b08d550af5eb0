/** The columns that the tables of functions and the call tree share. */
import { Costs } from "../data/costs";
import { formatCount, formatPercent, withoutTemplates } from "../data/format";
import { Context } from "./context";
import { badges, swatch } from "./details";
import { Child, span, styled } from "./dom";
import { Column } from "./table";

/** Pointing at a rounded figure shows all its digits. A row without a value has an empty cell. */
export function numberColumn<Row>(
  title: Child,
  valueOf: (row: Row) => number | null,
  format: (value: number) => string,
): Column<Row> {
  const figure = (value: number | null) =>
    value !== null && Object.assign(span("", format(value)), { title: formatCount(value) });
  return { title, width: "88px", className: "number", cell: (row) => [figure(valueOf(row))] };
}

/** A percentage over a bar of that length. */
export function shareCell(part: number, whole: number, text = formatPercent(part, whole), kind = ""): Child[] {
  const length = `${whole ? Math.min(Math.abs(part / whole), 1) * 100 : 0}%`;
  return [styled(span(`meter ${kind}`), { width: length }), span("figure", text)];
}

/** A cost and its share of `wholeOf(row)`. In a diff, the cost before and after, and the change. */
export function costColumns<Row extends Costs>(
  { figures, profile }: Context,
  title: Child,
  cost: "self" | "total",
  wholeOf: (row: Row) => number = () => figures.whole,
): Column<Row>[] {
  const share = { width: "76px", className: "number share" };
  const amount = numberColumn<Row>(title, (row) => row[cost], figures.cost);
  if (!profile.about.isDiff)
    return [amount, { ...share, title: "%", cell: (row) => shareCell(row[cost], wholeOf(row)) }];
  const before = (row: Row) => row[`${cost}Before`];
  const changeCell = (row: Row) => {
    const change = row[cost] - before(row);
    return shareCell(change, figures.whole, figures.changeShare(change), change > 0 ? "grew" : "shrank");
  };
  return [amount, numberColumn("Before", before, figures.cost), { ...share, title: "Change", cell: changeCell }];
}

/** Only a trace has calls. */
export function callColumns<Row extends Costs>({ model }: Context, title: Child = "Calls"): Column<Row>[] {
  return model.isTrace() ? [numberColumn(title, ({ count }) => count, formatCount)] : [];
}

export function nameCell(
  { profile, palette }: Context,
  row: Costs & { symbol: number },
  traits = profile.symbols[row.symbol].traits,
): Child[] {
  const { name, module } = profile.symbols[row.symbol];
  const fate = !profile.about.isDiff || !row.total === !row.totalBefore ? "" : row.total ? "new" : "vanished";
  return [
    swatch(palette().ofSymbol(row.symbol)),
    Object.assign(span("name", withoutTemplates(name)), { title: name }),
    ...badges(traits),
    fate && span(`badge ${fate}`, fate),
    module && span("module", module),
  ];
}

export function nameColumn<Row>(title: Child, cell: (row: Row) => Child[]): Column<Row> {
  return { title, width: "minmax(200px, 1fr)", className: "subject", cell };
}
