/** What follows from the profile and the state. Each part is computed when a view first needs it. */
import { timeCalls } from "../data/durations";
import { functionRows } from "../data/functions";
import { CallGraph } from "../data/graph";
import { extentOfAll } from "../data/lanes";
import { lineCosts } from "../data/lines";
import { derived } from "../data/memo";
import { filterStacks } from "../data/paths";
import { Profile } from "../data/profile";
import { Selection } from "../data/selection";
import { normalized, tally } from "../data/tallies";
import { makeTree } from "../data/tree";
import { State, intervalOf } from "./state";

/** For each symbol, whether it matches; null if the pattern is none or malformed. Capitals make case count. */
function matchSymbols({ symbols }: Profile, search: string): Uint8Array | null {
  try {
    const pattern = new RegExp(search, search === search.toLowerCase() ? "i" : "");
    return search ? Uint8Array.from(symbols, ({ name }, id) => Number(id > 0 && pattern.test(name))) : null;
  } catch {
    return null;
  }
}

export function makeModel(profile: Profile, state: () => State) {
  const paths = derived(
    () => [state().focus, state().ignore, state().hide, state().noInline, state().foldRecursion],
    (focus, ignore, hide, noInline, foldRecursion) =>
      filterStacks(profile, { focus, ignore, hide, noInline, foldRecursion }),
  );
  const seriesOfMetric = derived(
    () => [state().metric],
    (metric) => profile.series.filter((each) => each.metric === metric),
  );
  const series = derived(
    () => [seriesOfMetric(), state().threads],
    (all, ids) => all.filter(({ thread }) => !ids.length || ids.includes(thread.id)),
  );
  const selection = derived(
    () => [paths(), series(), state().range, state().counts],
    (paths, series, range, counts): Selection => ({ profile, paths, series, range: intervalOf(range), counts }),
  );
  const rawTallies = derived(() => [selection()], tally);
  const tallies = derived(
    () => [rawTallies(), state().normalize],
    (raw, normalize) => (normalize ? normalized(raw) : raw),
  );
  const graph = derived(
    () => [selection(), tallies(), state().perThread],
    (selection, tallies, perThread) => new CallGraph(selection, tallies, perThread),
  );
  const timedSeries = derived(
    () => [seriesOfMetric()],
    (all) => all.filter(({ time }) => time),
  );
  return {
    paths,
    seriesOfMetric,
    timedSeries,
    series,
    selection,
    graph,
    metric: () => profile.metrics[state().metric],
    isTrace: () => profile.metrics[state().metric].kind === "traced",
    timeExtent: derived(
      () => [timedSeries()],
      (all) => extentOfAll(profile, all),
    ),
    tree: derived(() => [graph(), state().direction, state().order], makeTree),
    functions: derived(() => [graph()], functionRows),
    calls: derived(() => [selection()], timeCalls),
    files: derived(() => [selection(), tallies()], lineCosts),
    matches: derived(() => [profile, state().search], matchSymbols),
  };
}

export type Model = ReturnType<typeof makeModel>;
