/** Choosing samples by their context. The rules are those of src/analysis/view/filters/labels.c. */
import { entry } from "./arrays";
import { Label, Profile, SampleSeries, Series } from "./profile";

/** For each kind: any of the values, or all if there are none. */
export interface ContextFilters {
  /** "NAME=VALUE", or for numbers also "NAME=FROM..TO". */
  labels: readonly string[];
  commands: readonly string[];
  cgroups: readonly string[];
}

export const NO_VALUE = "[none]";

/** A series with only these of its samples, in this order. */
export function pickSamples(series: SampleSeries, members: number[]): SampleSeries {
  const pick = (column: Float64Array) => Float64Array.from(members, (i) => column[i]);
  const pickIds = (column: Int32Array) => Int32Array.from(members, (i) => column[i]);
  const { stack, weight, count, time, labels, tick, freed } = series;
  return {
    ...series,
    stack: pickIds(stack),
    weight: pick(weight),
    count: pick(count),
    time: time && pick(time),
    labels: labels && pickIds(labels),
    tick: tick && pick(tick),
    freed: freed && pick(freed),
  };
}

/** The series with the samples that are wanted; nothing if there are none. */
export function keepSamples(series: SampleSeries, isWanted: (sample: number) => boolean): SampleSeries[] {
  const members = [];
  for (let i = 0; i < series.stack.length; i++) if (isWanted(i)) members.push(i);
  return members.length ? [members.length < series.stack.length ? pickSamples(series, members) : series] : [];
}

function conditionOn(values: string[]): (label: Label) => boolean {
  const exact = new Set(values);
  const ranges = values
    .filter((value) => value.includes(".."))
    .map((value) => value.split("..").map((end, i) => (end ? Number(end) : i ? Infinity : -Infinity)));
  return ({ value, isNumber }) =>
    exact.has(value) || (isNumber && ranges.some(([least, most]) => Number(value) >= least && Number(value) <= most));
}

/** For each set of labels, whether it meets one of the conditions on each name. */
function markLabelSets({ labelSets }: Profile, conditions: readonly string[]): boolean[] {
  const valuesOf = new Map<string, string[]>();
  for (const condition of conditions) {
    const [name] = condition.split("=");
    entry(valuesOf, name, () => []).push(condition.slice(name.length + 1));
  }
  const tests = Array.from(valuesOf, ([name, values]) => {
    const [meets, mayLack] = [conditionOn(values), values.includes(NO_VALUE)];
    return (set: Label[]) => {
      const its = set.filter((label) => label.name === name);
      return its.length ? its.some(meets) : mayLack;
    };
  });
  return labelSets.map((set) => tests.every((test) => test(set)));
}

export function filterByContext<Kind extends Series>(profile: Profile, all: Kind[], filters: ContextFilters): Kind[] {
  const allows = (wanted: readonly string[]) => {
    const values = new Set(wanted);
    return (value: string) => !values.size || values.has(value);
  };
  const [allowsCommand, allowsCgroup] = [allows(filters.commands), allows(filters.cgroups)];
  const ofProcesses = all.filter(({ process }) => allowsCommand(process.command) && allowsCgroup(process.cgroup));
  if (!filters.labels.length) return ofProcesses;
  const isKept = markLabelSets(profile, filters.labels);
  return ofProcesses.flatMap((series) => {
    if (series.traced || !series.labels) return isKept[0] ? [series] : [];
    const { labels } = series;
    return keepSamples(series, (i) => isKept[labels[i]]) as Kind[];
  });
}

export function labelOf(
  { labelSets }: Profile,
  { labels }: SampleSeries,
  sample: number,
  name: string,
): string | undefined {
  return labelSets[labels?.[sample] ?? 0].find((label) => label.name === name)?.value;
}
