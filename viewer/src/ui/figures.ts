/** Costs as text, in the unit of the chosen metric and as shares of what is chosen. */
import { Costs } from "../data/costs";
import { formatPercent, plural, signed } from "../data/format";
import { formatCost, showsUnit } from "../rules/units";
import { Model } from "./model";

/** A smaller share would read as zero. */
const LEAST_SHOWN_CHANGE = 0.0005;

export class Figures {
  constructor(private readonly model: Model) {}

  get whole(): number {
    return this.model.graph().costs.total;
  }

  /** What a count is of. */
  get counted(): string {
    return this.model.isTrace() ? "call" : "sample";
  }

  /** A mean, or a scaled cost, has more decimals than say anything. */
  private rounded(value: number): number {
    return this.model.selection().profile.about.isDiff && Math.abs(value) >= 1 ? Number(value.toFixed(1)) : value;
  }

  readonly cost = (value: number) =>
    formatCost(this.rounded(value), this.model.selection().counts ? "" : this.model.metric().unit);

  /** With the unit, even where a column would leave it out. */
  amount(value: number): string {
    const { unit, name } = this.model.metric();
    if (this.model.selection().counts) return plural(this.rounded(value), this.counted);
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

  isNoise(costs: Costs, which: "self" | "total"): boolean {
    return this.model.isNoise()(costs, which);
  }

  /** As in `cairn diff`, a change is a share of the whole before, and "~" marks one that is noise. */
  changeShare(costs: Costs, which: "self" | "total"): string {
    const [before, after] = [costs[`${which}Before`], costs[which]];
    const whole = this.model.graph().costs.totalBefore;
    const mark = this.isNoise(costs, which) ? "~ " : "";
    const isTooSmall = Math.abs(after - before) < LEAST_SHOWN_CHANGE * Math.abs(whole) || !whole;
    if (isTooSmall && !before !== !after) return mark + (after ? "new" : "gone");
    return mark + signed(after - before, (magnitude) => formatPercent(magnitude, whole));
  }
}
