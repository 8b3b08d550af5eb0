/** One function, with its callers above and its callees below. */
import { DurationStats, histogram } from "../data/durations";
import { formatTime, plural } from "../data/format";
import { FunctionRow, neighbours } from "../data/functions";
import { callJumps, openMenu, statsOfFunction } from "./actions";
import { callColumns, costColumns, nameCell, nameColumn } from "./columns";
import { Context } from "./context";
import { costFacts, durationFacts, facts, heading } from "./details";
import { button, div, element, fill, span, styled } from "./dom";
import { Table } from "./table";

const BUCKET_COUNT = 40;

function histogramOf(stats: DurationStats): HTMLElement {
  const buckets = histogram(stats, BUCKET_COUNT);
  const most = Math.max(...buckets.map(({ calls }) => calls));
  const bars = buckets.map(({ from, to, calls }) => {
    const bar = calls > 0 && styled(div(""), { height: `${(100 * calls) / most}%` });
    return Object.assign(div("", bar), { title: `${formatTime(from)} to ${formatTime(to)}: ${plural(calls, "call")}` });
  });
  const scale = [formatTime(buckets[0].from), "duration, log scale", formatTime(buckets[BUCKET_COUNT - 1].to)];
  return div("histogram", div("bars", ...bars), div("scale", ...scale.map((text) => span("", text))));
}

export class FunctionPanel {
  private readonly callers = this.makeTable();
  private readonly callees = this.makeTable();
  private readonly card = div("card");
  readonly element = element("aside", "", this.callers.element, this.card, this.callees.element);

  constructor(private readonly context: Context) {}

  show(row: FunctionRow | undefined): void {
    const { context } = this;
    this.element.hidden = !row;
    if (!row) return;
    const { symbol, thread } = row;
    const { callers, callees } = neighbours(context.model.graph(), symbol, thread);
    const columns = (title: string) => [
      ...costColumns<FunctionRow>(context, "Total", "total", () => row.total),
      ...callColumns<FunctionRow>(context),
      nameColumn<FunctionRow>(title, (each) => nameCell(context, each)),
    ];
    const stats = context.model.isTrace() ? statsOfFunction(context, symbol, thread) : null;
    const showSource = () => context.store.set({ view: "source", selected: symbol, file: "" });
    fill(
      this.card,
      ...heading(context, symbol),
      div(
        "figures",
        facts(...costFacts(context, row)),
        stats && facts(...durationFacts(stats)),
        stats && histogramOf(stats),
      ),
      div(
        "buttons",
        ...callJumps(context, symbol, thread),
        context.profile.symbols[symbol].file && button("Show source", showSource),
      ),
    );
    this.callers.show(columns("Callers"), callers);
    this.callees.show(columns("Callees"), callees);
  }

  private makeTable(): Table<FunctionRow> {
    return new Table({
      click: ({ symbol }) => this.context.store.set({ selected: symbol, search: "" }),
      openMenu: (event, { symbol }) => openMenu(this.context, event, symbol),
    });
  }
}
