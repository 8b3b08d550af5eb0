/** What can be done with a function, from any view. */
import { Call, durationStats } from "../../data/durations";
import { briefName } from "../../data/format";
import { KERNEL, KIND_MASK, Thread } from "../../data/profile";
import { Direction } from "../../data/tree";
import { AXIS_HEIGHT, rowTop } from "../../layout/timeline";
import { ROW_HEIGHT } from "../../layout/viewport";
import { Context } from "../context";
import { State, TOP_OF_TREE } from "../state";
import { Point, button, div, element } from "../widgets/dom";

/** So many of its callers stay in view above a call that the timeline is opened on. */
const ROWS_OF_CONTEXT = 6;

export type Action = [label: string, act: () => void];

export const buttonsFor = (actions: Action[]) => actions.map(([label, act]) => button(label, act));

/** The changes that select a function. Where threads are apart, it is that of one thread. */
export function selecting({ symbol, thread }: { symbol: number; thread?: Thread | null }): Partial<State> {
  return { selected: symbol, selectedThread: thread?.id ?? -1, file: "", line: 0 };
}

/** Selects it in the table of functions, which a search that it does not match would keep it out of. */
export function showFunction({ store, model, state }: Context, symbol: number, thread: Thread | null): void {
  const search = model.matches()?.[symbol] ? state.search : "";
  store.set({ view: "functions", search, ...selecting({ symbol, thread }) });
}

export function statsOfFunction({ model }: Context, symbol: number, thread: Thread | null = null) {
  const paths = model.paths();
  return durationStats(model.selection(), model.calls(), (path) => paths.symbol[path] === symbol, thread);
}

/** The changes that scroll the timeline to a thread's call, or without one to its heading. */
export function scrollingTo({ model }: Context, thread: Thread, call?: number): Partial<State> {
  const track = model.tracks().find(({ lane }) => lane.series.thread === thread);
  if (!track) return { timelineTop: 0 };
  const row = call === undefined ? 0 : rowTop(track, call);
  return { timelineTop: Math.max(row - ROWS_OF_CONTEXT * ROW_HEIGHT, track.top) - AXIS_HEIGHT };
}

/** Opens the timeline on one call, with a margin on each side. */
export function showCall(context: Context, { series, index }: Call): void {
  const [start, duration] = [series.time[index], series.duration[index]];
  const margin = Math.ceil(duration / 8) + 1;
  const paths = context.model.paths();
  const path = paths.ofStack[series.stack[index]];
  context.store.set({
    view: "timeline",
    ...selecting({ symbol: paths.symbol[path], thread: series.thread }),
    ...scrollingTo(context, series.thread, index),
    window: [start - margin, start + duration + margin],
    box: [series.thread.id, start, start + duration],
  });
}

/** The flame graph of those who ended the waits in a function. */
function wakerJumps({ store, profile, model }: Context, symbol: number): Action[] {
  if (!model.wakeups().exist || !model.metric().hasWaits || model.metric().role === "wakers") return [];
  const metric = profile.metrics.findIndex(({ role }) => role === "wakers");
  const ofWaiters = { focus: [], modules: [], labels: [], search: "", root: 0, ...TOP_OF_TREE };
  const show = () => store.set({ view: "flame", metric, wokenIn: profile.symbols[symbol].name, ...ofWaiters });
  return [["Show who woke it", show]];
}

export function callJumps(context: Context, symbol: number, thread: Thread | null = null): Action[] {
  const stats = context.model.isTrace() && statsOfFunction(context, symbol, thread);
  if (!stats) return [];
  return [
    ["Go to longest call", () => showCall(context, stats.longest)],
    ["Go to shortest call", () => showCall(context, stats.shortest)],
  ];
}

/** The ways from a function to the other views. */
export function functionJumps(context: Context, symbol: number, thread: Thread | null): Action[] {
  const { store, profile } = context;
  const selection = selecting({ symbol, thread });
  const graphOf = (direction: Direction) => () =>
    store.set({ view: "flame", root: symbol, direction, ...TOP_OF_TREE, ...selection });
  const source: Action = ["Show source", () => store.set({ view: "source", ...selection })];
  return [
    ["Graph its callers", graphOf("callers")],
    ["Graph its callees", graphOf("callees")],
    ...(profile.symbols[symbol].file ? [source] : []),
    ...callJumps(context, symbol, thread),
    ...wakerJumps(context, symbol),
  ];
}

/** `symbol` is 0 where the pointer is on no function. */
export function openMenu(context: Context, point: Point, symbol: number, thread: Thread | null = null): void {
  const { state, store, profile, menu } = context;
  const { name, module } = profile.symbols[symbol];
  const item = (label: string, changes: Partial<State>) => menu.item(label, () => store.set(changes));
  const filter = (label: string, list: "focus" | "ignore" | "hide") =>
    item(label, { [list]: [...new Set([...state[list], name])] });
  const ofFunction = () => [
    div("heading", briefName(name)),
    filter("Focus on stacks with this function", "focus"),
    filter("Ignore stacks with this function", "ignore"),
    filter("Hide this function", "hide"),
    module && item(`Hide all of ${module}`, { hideModules: [...state.hideModules, module] }),
    element("hr"),
    menu.item("Show callers and callees", () => showFunction(context, symbol, thread)),
    ...functionJumps(context, symbol, thread).map((action) => menu.item(...action)),
    element("hr"),
  ];
  const hasKernel = profile.frames.traits.some((traits) => (traits & KIND_MASK) === KERNEL);
  context.tooltip.hide();
  menu.show(
    point,
    ...(symbol ? ofFunction() : []),
    item(state.foldRecursion ? "Unfold recursion" : "Fold recursion", { foldRecursion: !state.foldRecursion }),
    item(state.noInline ? "Show inlined frames" : "Hide inlined frames", { noInline: !state.noInline }),
    hasKernel && item(state.noKernel ? "Show kernel frames" : "Hide kernel frames", { noKernel: !state.noKernel }),
  );
}
