/** A chip for each filter in force. A click removes it, unless the command line set it. */
import { briefName } from "../../data/format";
import { cutText } from "../../rules/names";
import { Context } from "../context";
import { NameList, State, TOP_OF_TREE, intervalOf } from "../state";
import { Child, button, fill, having, span } from "../widgets/dom";

const TEXT_COLUMNS = 60;
/** More values of one filter share a chip. */
const MOST_CHIPS_OF_A_KIND = 4;

const brief = (text: string) => cutText(text || "[unknown]", TEXT_COLUMNS);

const LISTS: [list: NameList, word: string, shorten: (value: string) => string][] = [
  ["commands", "command", brief],
  ["cgroups", "cgroup", brief],
  ["labels", "label", brief],
  ["modules", "module", brief],
  ["hideModules", "hide module", brief],
  ["focus", "focus", briefName],
  ["ignore", "ignore", briefName],
  ["hide", "hide", briefName],
];

export function chips({ state, store, profile, model }: Context): Child[] {
  const chip = (label: string, without: Partial<State>) =>
    fill(
      button("", () => store.set(without), "chip", "Remove this filter"),
      span("text", label),
    );
  const ofList = ([list, word, shorten]: (typeof LISTS)[number]) =>
    state[list].length > MOST_CHIPS_OF_A_KIND
      ? [chip(`${word}: ${state[list].length} of them`, { [list]: [] })]
      : state[list].map((value) =>
          chip(`${word} ${shorten(value)}`, { [list]: state[list].filter((other) => other !== value) }),
        );
  const timeOf = (ends: readonly number[]) =>
    ends.map((end) => model.clock().format(end, (ends[1] - ends[0]) / 100)).join(" to ");
  const zoom = button("Zoom the strips to it", () => store.set({ scope: state.range }), "small");
  const { length } = state.threads;
  const showsTree = state.view === "flame" || state.view === "tree";
  return [
    ...profile.about.filters.map((filter) => having(span("chip", filter), { title: "Set when the page was written" })),
    intervalOf(state.scope) && chip(`strips show ${timeOf(state.scope)}`, { scope: [] }),
    intervalOf(state.range) && chip(timeOf(state.range), { range: [], window: [] }),
    intervalOf(state.range) && String(state.range) !== String(state.scope) && zoom,
    length > 0 && chip(length === 1 ? profile.threads[state.threads[0]].label : `${length} threads`, { threads: [] }),
    ...LISTS.flatMap(ofList),
    state.wokenIn && model.metric().role === "wakers" && chip(`waits in ${briefName(state.wokenIn)}`, { wokenIn: "" }),
    state.root > 0 &&
      showsTree &&
      chip(`${state.direction} of ${briefName(profile.symbols[state.root].name)}`, {
        root: 0,
        direction: "callees",
        ...TOP_OF_TREE,
      }),
    state.foldRecursion && chip("recursion folded", { foldRecursion: false }),
    state.noInline && chip("inlined frames hidden", { noInline: false }),
    state.noKernel && chip("kernel hidden", { noKernel: false }),
  ];
}
