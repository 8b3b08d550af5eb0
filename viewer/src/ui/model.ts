/** What follows from the profile and the state. Each part is computed when a view first needs it. */
import { Clock } from "../data/clock";
import { noiseJudge } from "../data/comparison";
import { timeCalls } from "../data/durations";
import { ExactFigures, exactFunctions, exactNeighbours } from "../data/edges";
import { functionRows, neighbours } from "../data/functions";
import { CallGraph } from "../data/graph";
import { groupRows, groupings } from "../data/groups";
import { heapCurve } from "../data/heap";
import { extentOfAll, makeLane } from "../data/lanes";
import { hottestLines, lineCosts } from "../data/lines";
import { derived, lazy } from "../data/memo";
import { Profile, Thread } from "../data/profile";
import { filterByContext } from "../data/samples";
import { threadRows } from "../data/threads";
import { makeTree } from "../data/tree";
import { Wakeups, seriesWithRole } from "../data/wakeups";
import { stackTracks } from "../layout/timeline";
import { searchPattern } from "../rules/search";
import { Chosen, choose } from "./chosen";
import { State, intervalOf, isFiltered } from "./state";

/** As in "process (a.c:10)". Like the command line's patterns, a search also matches the name without it. */
const PLACE_OF_NAMESAKE = / \([^()]*\)$/;

/** For each symbol, whether it matches; null without a search. */
function matchSymbols({ symbols }: Profile, search: string): Uint8Array | null {
  const pattern = searchPattern(search);
  const isMatch = (name: string) => pattern.test(name) || pattern.test(name.replace(PLACE_OF_NAMESAKE, ""));
  return search ? Uint8Array.from(symbols, ({ name }, id) => Number(id > 0 && isMatch(name))) : null;
}

/** What the tables and trees show. */
function sums(profile: Profile, state: () => State, { selection, tallies, weights, metric }: Chosen) {
  const graph = derived(
    () => [selection(), tallies(), state().perThread],
    (selection, tallies, perThread) => new CallGraph(selection, tallies, perThread),
  );
  /** Edges describe the whole profile, so they hold only while nothing is filtered. */
  const exact = derived(
    () => [state().metric, weights(), isFiltered(state()) || graph().groups.length > 1],
    (metric, weights, isPartial): ExactFigures | null => {
      const ofRuns = profile.edges.filter((each) => each.metric === metric);
      return ofRuns.length === profile.runs.length && !isPartial ? { ofRuns, weights } : null;
    },
  );
  const isTrace = () => metric().kind === "traced";
  const files = derived(() => [selection(), tallies()], lineCosts);
  const allGroupings = lazy(() => groupings(profile));
  const grouping = () => (allGroupings().includes(state().by) ? state().by : allGroupings()[0]);
  return {
    graph,
    isTrace,
    /** Whether the rows of functions say how often they were called. */
    countsCalls: () => isTrace() || Boolean(exact()?.ofRuns.some(({ rows }) => rows.some(({ calls }) => calls))),
    areTotalsEstimated: () => !exact() && profile.edges.some(({ metric }) => metric === state().metric),
    tree: derived(() => [graph(), state().direction, state().order, state().root], makeTree),
    functions: derived(
      () => [graph(), exact()],
      (graph, exact) => (exact ? exactFunctions(functionRows(graph), exact) : functionRows(graph)),
    ),
    neighbours(symbol: number, thread: Thread | null) {
      const [estimates, figures] = [neighbours(graph(), symbol, thread), exact()];
      return figures ? exactNeighbours(estimates, figures, symbol) : estimates;
    },
    isNoise: derived(() => [profile, state().metric, state().counts, state().normalize, graph().costs], noiseJudge),
    calls: derived(() => [selection()], timeCalls),
    files,
    lines: derived(() => [files()], hottestLines),
    groupings: allGroupings,
    grouping,
    groups: derived(() => [graph(), tallies(), weights(), grouping() ?? ""], groupRows),
    matches: derived(() => [profile, state().search], matchSymbols),
  };
}

/** What lies along time. */
function times(profile: Profile, state: () => State, chosen: Chosen) {
  const { paths, isChosen, talliesOfAllThreads, contextFilters } = chosen;
  const timed = profile.series.filter(({ time, run }) => time && run.isPrimary);
  const isTimed = derived(
    () => [state().metric],
    (metric) => timed.some((each) => each.metric === metric) || (profile.metrics[metric].role === "heap" && hasHeap()),
  );
  const heapSeries = lazy(() =>
    [...seriesWithRole(profile, "heap"), ...profile.blocks].filter(({ run, time }) => run.isPrimary && time),
  );
  const hasHeap = (): boolean => heapSeries().length > 0;
  /** The same for all metrics, so that a range stays in its place. */
  const timeExtent = lazy(() => extentOfAll(profile, [...timed, ...heapSeries()]));
  const threads = derived(() => [talliesOfAllThreads(), state().threadOrder], threadRows);
  /** Times and weights cannot share an axis, so samples without times are on it only if no others are. */
  const seriesOnAxis = derived(
    () => [threads(), isChosen(), isTimed()],
    (rows, isChosen, isTimed) =>
      rows.flatMap(({ series }) => series.filter((each) => isChosen(each) && Boolean(each.time) === isTimed)),
  );
  return {
    isTimed,
    threads,
    seriesOnAxis,
    timeExtent,
    /** What the strips span. */
    scope: derived(
      () => [state().scope],
      (ends) => intervalOf(ends) ?? timeExtent(),
    ),
    clock: derived(
      () => [state().clock],
      (kind) => new Clock(profile.about, kind),
    ),
    tracks: derived(
      () => [seriesOnAxis(), paths()],
      (all, paths) => stackTracks(all.map((each) => makeLane(profile, paths, each))),
    ),
    wakeups: lazy(() => new Wakeups(profile)),
    hasHeap,
    heap: derived(
      () => [contextFilters(), isChosen(), paths()],
      (filters, isChosen, paths) => heapCurve(filterByContext(profile, heapSeries().filter(isChosen), filters), paths),
    ),
  };
}

export function makeModel(profile: Profile, state: () => State) {
  const chosen = choose(profile, state);
  return { ...chosen, ...sums(profile, state, chosen), ...times(profile, state, chosen) };
}

export type Model = ReturnType<typeof makeModel>;
