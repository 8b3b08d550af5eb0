/** One function, with its callers above and its callees below. */
import { DurationStats, histogram } from "../../data/durations";
import { plural } from "../../data/format";
import { FunctionRow } from "../../data/functions";
import { Thread } from "../../data/profile";
import { formatTime } from "../../rules/units";
import { Context } from "../context";
import { div, element, fill, having, span, styled } from "../widgets/dom";
import { Table } from "../widgets/table";
import { buttonsFor, functionJumps, openMenu, showFunction, statsOfFunction } from "./actions";
import { callColumns, costColumns, nameCell, nameColumn } from "./columns";
import { costFacts, durationFacts, facts, heading } from "./details";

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
  private readonly callers = this.makeTable("Callers");
  private readonly callees = this.makeTable("Callees");
  private readonly card = div("card");
  readonly element = having(element("section", "side", this.callers.element, this.card, this.callees.element), {
    ariaLabel: "The selected function",
  });
  private thread: Thread | null = null;

  constructor(private readonly context: Context) {}

  show(row: FunctionRow | undefined): void {
    const { context } = this;
    this.element.hidden = !row;
    if (!row) return;
    const { symbol, thread } = row;
    const { callers, callees } = context.model.neighbours(symbol, (this.thread = thread));
    const hasCalls = context.model.countsCalls();
    const columns = (title: string) => [
      ...costColumns<FunctionRow>(context, "Total", "total", () => row.total, "the selected function's total"),
      ...callColumns<FunctionRow>(hasCalls),
      nameColumn<FunctionRow>(title, (each, width) => nameCell(context, each, width)),
    ];
    const stats = context.model.isTrace() ? statsOfFunction(context, symbol, thread) : null;
    fill(
      this.card,
      ...heading(context, symbol),
      div(
        "figures",
        facts(...costFacts(context, row, hasCalls)),
        stats && facts(...durationFacts(stats)),
        stats && histogramOf(stats),
      ),
      symbol > 0 && div("buttons", ...buttonsFor(functionJumps(context, symbol, thread))),
    );
    this.callers.show(columns("Callers"), callers);
    this.callees.show(columns("Callees"), callees);
  }

  private makeTable(label: string): Table<FunctionRow> {
    return new Table({
      label,
      activate: ({ symbol }) => showFunction(this.context, symbol, this.thread),
      openMenu: (point, { symbol }) => openMenu(this.context, point, symbol, this.thread),
    });
  }
}
