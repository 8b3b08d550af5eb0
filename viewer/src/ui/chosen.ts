/** The part of the profile that the state's filters leave, from which the rest of the model is computed. */
import { weighRuns, weighed } from "../data/comparison";
import { blocksLiveAfter } from "../data/heap";
import { derived } from "../data/memo";
import { filterStacks, markStacksWith } from "../data/paths";
import { Profile, Series } from "../data/profile";
import { ContextFilters, filterByContext } from "../data/samples";
import { Selection } from "../data/selection";
import { tally } from "../data/tallies";
import { wakeupsOfWaits } from "../data/wakeups";
import { State, intervalOf } from "./state";

const NO_RANGE: readonly number[] = [];

export function choose(profile: Profile, state: () => State) {
  /** An object with these fields of the state, which stays the same for as long as they do. */
  const fields = <Key extends keyof State>(...keys: Key[]) =>
    derived(
      () => [null, ...keys.map((key) => state()[key])],
      () => Object.fromEntries(keys.map((key) => [key, state()[key]])) as Pick<State, Key>,
    );
  const stackFilters = fields(
    "focus",
    "ignore",
    "hide",
    "modules",
    "hideModules",
    "frames",
    "noKernel",
    "noInline",
    "foldRecursion",
  );
  const contextFilters: () => ContextFilters = fields("labels", "commands", "cgroups");
  const metric = () => profile.metrics[state().metric];
  const paths = derived(() => [profile, stackFilters()], filterStacks);
  const seriesOfMetric = derived(
    () => [state().metric, contextFilters(), metric().role === "heap" ? state().range : NO_RANGE, state().wokenIn],
    (id, filters, ends, wokenIn) => {
      const range = intervalOf(ends);
      const own = [
        ...profile.series.filter((each) => each.metric === id),
        ...(range ? blocksLiveAfter(profile.blocks, range) : []),
      ];
      const all = filterByContext(profile, own, filters);
      return wokenIn && metric().role === "wakers"
        ? wakeupsOfWaits(profile, all, markStacksWith(profile, wokenIn))
        : all;
    },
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
  const unweighed = derived(() => [ofAllThreads()], tally);
  const weights = derived(
    () => [unweighed(), isChosen(), state().normalize],
    (all, isChosen, normalize) =>
      weighRuns(
        profile,
        all.filter(({ series }) => isChosen(series)),
        normalize,
      ),
  );
  const talliesOfAllThreads = derived(() => [unweighed(), weights()], weighed);
  const tallies = derived(
    () => [talliesOfAllThreads(), isChosen()],
    (all, isChosen) => all.filter(({ series }) => isChosen(series)),
  );
  return { metric, paths, contextFilters, seriesOfMetric, isChosen, selection, weights, talliesOfAllThreads, tallies };
}

export type Chosen = ReturnType<typeof choose>;
