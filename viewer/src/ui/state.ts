/** All that the reader has chosen, and its form in the URL's fragment. */
import { ClockKind, MINUTE } from "../data/clock";
import { StackFilters } from "../data/paths";
import { About, Profile } from "../data/profile";
import { ContextFilters } from "../data/samples";
import { Interval } from "../data/selection";
import { Direction, Order } from "../data/tree";

const CHOICES = {
  view: ["flame", "timeline", "functions", "tree", "source", "groups"],
  frames: ["mixed", "native", "script"],
  clock: ["elapsed", "local", "utc"],
  sort: ["self", "total", "calls", "name"],
  direction: ["callees", "callers"],
  order: ["cost", "name"],
  threadOrder: ["cost", "name"],
  theme: ["auto", "light", "dark"],
} as const;

export type ViewName = (typeof CHOICES.view)[number];
export type Sort = (typeof CHOICES.sort)[number];

export interface State extends StackFilters, ContextFilters {
  view: ViewName;
  theme: (typeof CHOICES.theme)[number];
  clock: ClockKind;
  metric: number;
  counts: boolean;
  normalize: boolean;
  /** Ids; none means all. */
  threads: readonly number[];
  /** Of the list of threads. It has the usual height if `threadRows` is 0. */
  threadOrder: Order;
  threadSearch: string;
  threadRows: number;
  /** Both ends, or empty: the time that is chosen, and the part of it that the timeline shows. */
  range: readonly number[];
  window: readonly number[];
  /** Likewise, the time that the strips span. */
  scope: readonly number[];
  /** The thread and both ends of the timeline's selected box, or empty. */
  box: readonly number[];
  /** The timeline draws wakeups. */
  arrows: boolean;
  /** Unless empty, wakeups count only if they ended a wait in this function. */
  wokenIn: string;
  /** What the view of groups is by, as for --by; empty for the first that the profile has. */
  by: string;
  /** How far down the timeline is scrolled, in pixels. */
  timelineTop: number;
  perThread: boolean;
  direction: Direction;
  order: Order;
  sort: Sort;
  relative: boolean;
  search: string;
  /** The keys of the nodes that lead to the one that fills the flame graph. */
  zoom: readonly number[];
  /** The part of that node that the wheel has left in view, in fractions of it; or empty. */
  part: readonly number[];
  flameTop: number;
  /** The keys that lead to the call tree's selected row. */
  row: readonly number[];
  /** Symbols, or 0: the function at which the trees start, and the selected one. */
  root: number;
  selected: number;
  /** The thread of the selected function, where threads are apart; or -1. */
  selectedThread: number;
  /** What the source view shows. Without them, the selected function's hottest line. */
  file: string;
  line: number;
}

const NAME_LISTS = ["focus", "ignore", "hide", "modules", "hideModules", "labels", "commands", "cgroups"] as const;
export type NameList = (typeof NAME_LISTS)[number];
const isNameList = (key: string) => NAME_LISTS.some((list) => list === key);

/** A longer recording opens with times of day on its axis. */
const LONGEST_WITHOUT_CLOCK = 10 * MINUTE;

export function initialState({ about }: Profile): State {
  return {
    view: "flame",
    theme: "auto",
    clock: about.clock && about.duration > LONGEST_WITHOUT_CLOCK ? "local" : "elapsed",
    metric: about.metric,
    counts: about.counts,
    normalize: about.normalizes,
    threads: [],
    threadOrder: "cost",
    threadSearch: "",
    threadRows: 0,
    range: [],
    window: [],
    scope: [],
    box: [],
    arrows: true,
    wokenIn: "",
    by: "",
    timelineTop: 0,
    perThread: about.perThread,
    direction: "callees",
    order: "cost",
    sort: "self",
    relative: false,
    search: "",
    zoom: [],
    part: [],
    flameTop: 0,
    row: [],
    root: 0,
    selected: 0,
    selectedThread: -1,
    file: "",
    line: 0,
    focus: [],
    ignore: [],
    hide: [],
    modules: [],
    hideModules: [],
    labels: [],
    commands: [],
    cgroups: [],
    frames: "mixed",
    noKernel: false,
    noInline: false,
    foldRecursion: false,
  };
}

/** For when a tree takes another shape, so that places in the old one mean nothing. */
export const TOP_OF_TREE: Partial<State> = { zoom: [], part: [], flameTop: 0, row: [] };

export function isFiltered(state: State): boolean {
  const lists = [state.threads, state.range, ...NAME_LISTS.map((list) => state[list])];
  return (
    state.noInline ||
    state.noKernel ||
    state.foldRecursion ||
    state.frames !== "mixed" ||
    lists.some(({ length }) => length)
  );
}

/** Widens a range to the steps within which the page's samples were merged, so that its figures are exact. */
export function wholeSteps({ timeStep }: About, [from, to]: readonly number[]): number[] {
  if (!timeStep) return [from, to];
  return [Math.floor(from / timeStep) * timeStep, Math.ceil(to / timeStep) * timeStep - 1];
}

export function intervalOf(ends: readonly number[]): Interval | null {
  return ends.length === 2 && ends[0] < ends[1] ? { from: ends[0], to: ends[1] } : null;
}

/** Has only what differs from the initial state. */
export function toFragment(state: State, profile: Profile): string {
  const initial = initialState(profile);
  const fields = new URLSearchParams();
  for (const key of Object.keys(initial) as (keyof State)[]) {
    const value = state[key];
    if (isNameList(key)) for (const name of value as string[]) fields.append(key, name);
    else if (String(value) !== String(initial[key]))
      fields.set(key, Array.isArray(value) ? value.join("_") : String(value));
  }
  return `#${fields}`;
}

function parseField(key: string, texts: string[], initial: unknown): unknown {
  const [text] = texts;
  if (isNameList(key)) return texts;
  if (Array.isArray(initial)) return text.split("_").map(Number).filter(Number.isFinite);
  if (typeof initial === "boolean") return text === "true";
  if (typeof initial === "number") return Number.isFinite(Number(text)) ? Number(text) : initial;
  const choices = (CHOICES as Record<string, readonly string[] | undefined>)[key];
  return !choices || choices.includes(text) ? text : initial;
}

/** Ignores what makes no sense for this profile, as in a link that was meant for another. */
export function fromFragment(fragment: string, profile: Profile): State {
  const fields = new URLSearchParams(fragment.slice(1));
  const state = initialState(profile);
  for (const [key, initial] of Object.entries(state)) {
    if (fields.has(key)) Object.assign(state, { [key]: parseField(key, fields.getAll(key), initial) });
  }
  if (!profile.metrics[state.metric]) state.metric = profile.about.metric;
  if (!profile.symbols[state.selected]) state.selected = 0;
  if (!profile.symbols[state.root]) state.root = 0;
  state.counts &&= profile.metrics[state.metric].kind !== "counted";
  // The two sides may be in different units.
  state.normalize ||= profile.about.normalizes;
  state.threads = state.threads.filter((id) => profile.threads[id]);
  return state;
}
