/** What a diff makes of its runs: means for each side, and a verdict on each change. */
import { Measure, noiseTest } from "../rules/noise";
import { Costs } from "./costs";
import { Profile, Run } from "./profile";
import { Tallies } from "./tallies";

/** What a run's costs and counts are multiplied by, so that those of a side add up to its mean. */
export type Weights = Map<Run, { cost: number; count: number }>;

/** To `normalize` also brings the side before to the total of the other, so that shares are compared. */
export function weighRuns({ runs }: Profile, all: Tallies[], normalize: boolean): Weights {
  const share = ({ isBaseline }: Run) => 1 / runs.filter((run) => run.isBaseline === isBaseline).length;
  const totals = [0, 0];
  for (const { series, self } of normalize ? all : [])
    totals[Number(series.run.isBaseline)] += self.reduce((sum, cost) => sum + cost, 0) * share(series.run);
  const [after, before] = totals;
  const scale = (run: Run) => (run.isBaseline && after && before ? after / before : 1);
  return new Map(runs.map((run) => [run, { cost: share(run) * scale(run), count: share(run) }]));
}

export function weighed(all: Tallies[], weights: Weights): Tallies[] {
  return all.map((each) => {
    const { cost = 1, count = 1 } = weights.get(each.series.run) ?? {};
    if (cost === 1 && count === 1) return each;
    return { ...each, self: each.self.map((self) => self * cost), count: each.count.map((its) => its * count) };
  });
}

/** Whether sampling alone, or what differs between the runs of a side, could have made a change. */
export type NoiseJudge = (costs: Costs, which: "self" | "total") => boolean;

const EXACT = { allSquares: 0, step: 0, evenness: 0 };

export function noiseJudge(
  { runs }: Profile,
  metric: number,
  counts: boolean,
  normalize: boolean,
  whole: Costs,
): NoiseJudge {
  const firstAfter = runs.findIndex(({ isBaseline }) => !isBaseline);
  const sides = <Item>(items: Item[]) => [items.slice(0, firstAfter), items.slice(firstAfter)] as const;
  const measuresOf = (sums: number[] | null): Measure[] =>
    runs.map((_, i) => ({ cost: sums?.[2 * i] ?? 0, squares: sums?.[2 * i + 1] ?? 0 }));
  const samplings = measuresOf(whole.totalMeasures).map((whole, i) => ({
    ...(runs[i].samplings[metric]?.[Number(counts)] ?? EXACT),
    whole,
  }));
  const test = noiseTest(...sides(samplings), normalize);
  return (costs, which) => test(...sides(measuresOf(costs[`${which}Measures`]))).isNoise;
}
