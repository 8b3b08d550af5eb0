/** Costs as text, in the unit of the chosen metric and as shares of what is chosen. */
import { formatPercent, plural, signed } from "../data/format";
import { formatCost, showsUnit } from "../rules/units";
import { Model } from "./model";

export class Figures {
  constructor(private readonly model: Model) {}

  get whole(): number {
    return this.model.graph().costs.total;
  }

  /** What a count is of. */
  get counted(): string {
    return this.model.isTrace() ? "call" : "sample";
  }

  readonly cost = (value: number) => formatCost(value, this.model.selection().counts ? "" : this.model.metric().unit);

  /** With the unit, even where a column would leave it out. */
  amount(value: number): string {
    const { unit, name } = this.model.metric();
    if (this.model.selection().counts) return plural(value, this.counted);
    return showsUnit(unit)
      ? this.cost(value)
      : `${this.cost(value)} ${["", "count", "events"].includes(unit) ? name : unit}`;
  }

  share(value: number): string {
    return formatPercent(value, this.whole);
  }

  change(value: number): string {
    return signed(value, (magnitude) => this.cost(magnitude));
  }

  /** As in `cairn diff`, a change is a share of the whole before. */
  changeShare(value: number): string {
    return signed(value, (magnitude) => formatPercent(magnitude, this.model.graph().costs.totalBefore));
  }
}
