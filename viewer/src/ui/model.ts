/** What follows from the profile and the state. Each part is computed when a view first needs it. */
import { timeCalls } from "../data/durations";
import { ExactFigures, exactFunctions, exactNeighbours } from "../data/edges";
import { functionRows, neighbours } from "../data/functions";
import { CallGraph } from "../data/graph";
import { extentOfAll, makeLane } from "../data/lanes";
import { hottestLines, lineCosts } from "../data/lines";
import { derived } from "../data/memo";
import { filterStacks } from "../data/paths";
import { Profile, Series, Thread } from "../data/profile";
import { Selection } from "../data/selection";
import { baselineScale, scaleBaseline, tally } from "../data/tallies";
import { threadRows } from "../data/threads";
import { makeTree } from "../data/tree";
import { stackTracks } from "../layout/timeline";
import { searchPattern } from "../rules/search";
import { State, intervalOf, isFiltered } from "./state";

/** For each symbol, whether it matches; null without a search. */
function matchSymbols({ symbols }: Profile, search: string): Uint8Array | null {
  const pattern = searchPattern(search);
  return search ? Uint8Array.from(symbols, ({ name }, id) => Number(id > 0 && pattern.test(name))) : null;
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
  const isChosen = derived(
    () => [state().threads],
    (ids) => {
      const chosen = new Set(ids);
      return ({ thread }: Series) => !chosen.size || chosen.has(thread.id);
    },
  );
  const ofAllThreads = derived(
    () => [paths(), seriesOfMetric(), state().range, state().counts],
    (paths, series, range, counts): Selection => ({ profile, paths, series, range: intervalOf(range), counts }),
  );
  const selection = derived(
    () => [ofAllThreads(), isChosen()],
    (all, isChosen): Selection => ({ ...all, series: all.series.filter(isChosen) }),
  );
  const allTallies = derived(() => [ofAllThreads()], tally);
  const rawTallies = derived(
    () => [allTallies(), isChosen()],
    (all, isChosen) => all.filter(({ series }) => isChosen(series)),
  );
  const scale = derived(
    () => [rawTallies(), state().normalize],
    (raw, normalize) => (normalize ? baselineScale(raw) : 1),
  );
  const tallies = derived(() => [rawTallies(), scale()], scaleBaseline);
  const graph = derived(
    () => [selection(), tallies(), state().perThread],
    (selection, tallies, perThread) => new CallGraph(selection, tallies, perThread),
  );
  const timedSeries = derived(
    () => [seriesOfMetric()],
    (all) => all.filter(({ time }) => time),
  );
  const isTimed = () => timedSeries().some(({ isBaseline }) => !isBaseline);
  const threads = derived(() => [allTallies(), state().threadOrder], threadRows);
  /** Times and weights cannot share an axis, so samples without times are on it only if no others are. */
  const seriesOnAxis = derived(
    () => [threads(), isChosen(), isTimed()],
    (rows, isChosen, isTimed) =>
      rows.flatMap(({ series }) => series.filter((each) => isChosen(each) && Boolean(each.time) === isTimed)),
  );
  /** Edges describe the whole profile, so they hold only while nothing is filtered. */
  const exact = derived(
    () => [state().metric, scale(), isFiltered(state()) || graph().groups.length > 1],
    (metric, baselineScale, isPartial): ExactFigures | null => {
      const sides = profile.edges.filter((each) => each.metric === metric);
      return sides.length && !isPartial ? { sides, baselineScale } : null;
    },
  );
  const isTrace = () => profile.metrics[state().metric].kind === "traced";
  const files = derived(() => [selection(), tallies()], lineCosts);
  return {
    paths,
    seriesOfMetric,
    timedSeries,
    isTimed,
    seriesOnAxis,
    threads,
    selection,
    tallies,
    graph,
    metric: () => profile.metrics[state().metric],
    isTrace,
    /** Whether the rows of functions say how often they were called. */
    countsCalls: () => isTrace() || Boolean(exact()?.sides.some(({ rows }) => rows.some(({ calls }) => calls))),
    areTotalsEstimated: () => !exact() && profile.edges.some(({ metric }) => metric === state().metric),
    timeExtent: derived(
      () => [timedSeries()],
      (all) => extentOfAll(profile, all),
    ),
    tracks: derived(
      () => [seriesOnAxis(), paths()],
      (all, paths) =>
        stackTracks(
          all.map((each) => makeLane(profile, paths, each)),
          paths,
        ),
    ),
    tree: derived(() => [graph(), state().direction, state().order, state().root], makeTree),
    functions: derived(
      () => [graph(), exact()],
      (graph, exact) => (exact ? exactFunctions(functionRows(graph), exact) : functionRows(graph)),
    ),
    neighbours(symbol: number, thread: Thread | null) {
      const [estimates, figures] = [neighbours(graph(), symbol, thread), exact()];
      return figures ? exactNeighbours(estimates, figures, symbol) : estimates;
    },
    calls: derived(() => [selection()], timeCalls),
    files,
    lines: derived(() => [files()], hottestLines),
    matches: derived(() => [profile, state().search], matchSymbols),
  };
}

export type Model = ReturnType<typeof makeModel>;
