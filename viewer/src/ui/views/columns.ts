/** The columns that the tables of functions and the call tree share. */
import { Costs } from "../../data/costs";
import { formatPercent } from "../../data/format";
import { fitInCell } from "../../draw/labels";
import { formatCount } from "../../rules/units";
import { Context } from "../context";
import { Child, having, span, styled } from "../widgets/dom";
import { Column } from "../widgets/table";
import { badges, swatch } from "./details";

export const SHARE_WIDTH = 66;
/** What a cell's padding and swatch take from a name, and what each badge does. */
const NAME_MARGIN = 34;
const BADGE_WIDTH = 56;
/** Badges give way before a name gets less; its colour and its figures say the same. */
const LEAST_NAME_WIDTH = 140;
const LEAST_WIDTH_WITH_MODULE = 380;

const explained = (text: string, title: string) => having(span("", text), { title });

export const minor = <Row>(column: Column<Row>): Column<Row> => ({ ...column, isMinor: true });

/** Pointing at a rounded figure shows all its digits. A row without a value has an empty cell. */
export function numberColumn<Row>(
  title: Child,
  valueOf: (row: Row) => number | null,
  format: (value: number) => string,
): Column<Row> {
  const figure = (value: number | null) =>
    value !== null && Object.assign(span("", format(value)), { title: formatCount(value) });
  return { title, width: 76, className: "number", cell: (row) => [figure(valueOf(row))] };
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
  wholeName = "all that is chosen",
): Column<Row>[] {
  const share = { width: SHARE_WIDTH, className: "number share" };
  const amount = numberColumn<Row>(title, (row) => row[cost], figures.cost);
  if (!profile.about.isDiff)
    return [
      amount,
      {
        ...share,
        isMinor: true,
        title: explained("%", `Of ${wholeName}`),
        cell: (row) => shareCell(row[cost], wholeOf(row)),
      },
    ];
  const before = (row: Row) => row[`${cost}Before`];
  const changeCell = (row: Row) => {
    const change = row[cost] - before(row);
    const kind = figures.isNoise(row, cost) ? "noise" : change > 0 ? "grew" : "shrank";
    return shareCell(change, figures.whole, figures.changeShare(row, cost), kind);
  };
  return [
    amount,
    minor(numberColumn("Before", before, figures.cost)),
    { ...share, width: 88, title: explained("Change", "Of the whole before; ~ marks noise"), cell: changeCell },
  ];
}

export function callColumns<Row extends Costs>(hasCalls: boolean, title: Child = "Calls"): Column<Row>[] {
  return hasCalls ? [numberColumn(title, ({ count }) => count, formatCount)] : [];
}

export function nameCell(
  { profile, palette }: Context,
  row: Costs & { symbol: number },
  width: number,
  traits = profile.symbols[row.symbol].traits,
): Child[] {
  const { name, module } = profile.symbols[row.symbol];
  const fate = !profile.about.isDiff || !row.total === !row.totalBefore ? "" : row.total ? "new" : "gone";
  const marks = [...badges(traits), fate && span(`badge ${fate}`, fate)].filter(Boolean);
  const room = () => width - NAME_MARGIN - marks.length * BADGE_WIDTH;
  while (marks.length && room() < LEAST_NAME_WIDTH) marks.shift();
  const brief = fitInCell(name, room());
  return [
    swatch(palette().ofSymbol(row.symbol, traits)),
    Object.assign(span("name", brief), { title: name }),
    ...marks,
    width >= LEAST_WIDTH_WITH_MODULE && module && span("module", module),
  ];
}

export function nameColumn<Row>(title: Child, cell: Column<Row>["cell"]): Column<Row> {
  return { title, className: "subject", cell };
}
