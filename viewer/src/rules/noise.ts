/**
 * What is noise in a comparison. src/analysis/diff/noise.h explains the rule, noise.c is the same code, and
 * tests/rules.tsv has the examples.
 */

/** A cost in one run, and the sum of the squares of the sampled weights in it: 0 if it is exact. */
export interface Measure {
  cost: number;
  squares: number;
}

/** How one run was sampled. */
export interface Sampling {
  /** Of what is compared. */
  whole: Measure;
  /** Before any filter. */
  allSquares: number;
  /** The weight of a typical sample. */
  step: number;
  /** 1 if the total is fixed, as a clock's is; 0 if each sample is drawn by chance. */
  evenness: number;
}

/** In the unit of the costs, or in shares of 1 if they are normalized. */
export interface Verdict {
  before: number;
  after: number;
  /** The largest change that would be noise. */
  margin: number;
  isNoise: boolean;
}

const FALSE_ALARMS = 0.006;
const SHARE_POWER = 1.5;
const SAMPLING_FREEDOM = 200;
const LEVELS = 24;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]) => sum(values) / values.length;

/** The chance that Student's t exceeds tan(angle) * sqrt(freedom) in magnitude. */
function studentTails(angle: number, freedom: number): number {
  const odd = freedom % 2;
  const cosine = Math.cos(angle);
  let series = 0;
  for (let power = odd, term = odd ? cosine : 1; power + 2 <= freedom; power += 2) {
    series += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return 1 - (odd ? (angle + Math.sin(angle) * series) / (Math.PI / 2) : Math.sin(angle) * series);
}

function criticalValue(tails: number, freedom: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let i = 0; i < 50; i++) {
    const middle = (low + high) / 2;
    if (studentTails(middle, freedom) > tails) low = middle;
    else high = middle;
  }
  return Math.tan(low) * Math.sqrt(freedom);
}

function estimateRun({ whole, allSquares, step, evenness }: Sampling, { cost, squares }: Measure, normalize: boolean) {
  if (!normalize) {
    const fixed = allSquares > 0 ? (evenness * squares) / allSquares : 0;
    return { value: cost, variance: squares * Math.max(1 - fixed, 0), step };
  }
  if (!whole.cost) return { value: 0, variance: 0, step: 0 };
  const share = cost / whole.cost;
  const variance = (1 - share) ** 2 * squares + share ** 2 * Math.max(whole.squares - squares, 0);
  return { value: share, variance: variance / whole.cost ** 2, step: step / Math.abs(whole.cost) };
}

function estimateSide(runs: Sampling[], measures: Measure[], normalize: boolean) {
  const each = runs.map((run, i) => estimateRun(run, measures[i], normalize));
  const value = mean(each.map((run) => run.value));
  return {
    value,
    variance: mean(each.map((run) => run.variance)),
    step: mean(each.map((run) => run.step)),
    scatter: sum(each.map((run) => (run.value - value) ** 2)),
    runs: runs.length,
  };
}

type Estimate = ReturnType<typeof estimateSide>;

function varianceOfChange(before: Estimate, after: Estimate): number {
  const sampled = sum([before, after].map(({ variance, step, runs }) => (variance + step ** 2 / 2) / runs));
  const ratio = after.step / before.step;
  const expected =
    before.step > 0 && after.step > 0 ? (before.variance * ratio) / after.runs + after.variance / ratio / before.runs : 0;
  const freedom = before.runs + after.runs - 2;
  const betweenRuns = freedom > 0 ? (before.scatter + after.scatter) / freedom : 0;
  return Math.max(sampled, expected, betweenRuns * (1 / before.runs + 1 / after.runs));
}

/** Gives the function that judges a row from its measure in each run of the two sides. */
export function noiseTest(runsBefore: Sampling[], runsAfter: Sampling[], normalize: boolean) {
  const freedom = runsBefore.length + runsAfter.length - 2 || SAMPLING_FREEDOM;
  const criticalValues: number[] = [];
  const meanWhole = (runs: Sampling[]) => (normalize ? 1 : Math.abs(mean(runs.map((run) => run.whole.cost))));
  const wholes = meanWhole(runsBefore) + meanWhole(runsAfter);
  return (measuresBefore: Measure[], measuresAfter: Measure[]): Verdict => {
    const before = estimateSide(runsBefore, measuresBefore, normalize);
    const after = estimateSide(runsAfter, measuresAfter, normalize);
    const halvings = Math.log2(wholes / (Math.abs(before.value) + Math.abs(after.value))) || 0;
    const level = Math.min(Math.max(Math.round(halvings), 0), LEVELS - 1);
    criticalValues[level] ??= criticalValue(FALSE_ALARMS * 2 ** (-level * SHARE_POWER), freedom);
    const margin = criticalValues[level] * Math.sqrt(varianceOfChange(before, after));
    const change = after.value - before.value;
    return { before: before.value, after: after.value, margin, isNoise: change !== 0 && Math.abs(change) <= margin };
  };
}
