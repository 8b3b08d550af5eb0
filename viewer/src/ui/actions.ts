/** What can be done with a function, from any view. */
import { Call, durationStats } from "../data/durations";
import { withoutTemplates } from "../data/format";
import { Thread } from "../data/profile";
import { Context } from "./context";
import { Child, button, div, element } from "./dom";
import { State } from "./state";

export function statsOfFunction({ model }: Context, symbol: number, thread: Thread | null = null) {
  const paths = model.paths();
  return durationStats(model.selection(), model.calls(), (path) => paths.symbol[path] === symbol, thread);
}

/** Opens the timeline on one call, with a margin on each side. */
export function showCall({ store, profile }: Context, { series, index }: Call): void {
  const [start, duration] = [series.time[index], series.duration[index]];
  const margin = Math.ceil(duration / 8) + 1;
  const selected = profile.frames.symbol[profile.stacks.frame[series.stack[index]]];
  store.set({
    view: "timeline",
    selected,
    window: [start - margin, start + duration + margin],
    reveal: [series.thread.id, index],
  });
}

export function callJumps(context: Context, symbol: number, thread: Thread | null = null): Child[] {
  const stats = context.model.isTrace() && statsOfFunction(context, symbol, thread);
  if (!stats) return [];
  return [
    button("Go to longest call", () => showCall(context, stats.longest)),
    button("Go to shortest call", () => showCall(context, stats.shortest)),
  ];
}

/** `symbol` is 0 where the pointer is on no function. */
export function openMenu(context: Context, event: MouseEvent, symbol: number, thread: Thread | null = null): void {
  const { state, store, profile } = context;
  const { name, file } = profile.symbols[symbol];
  const item = (label: string, changes: Partial<State>) => button(label, () => store.set(changes));
  const filter = (label: string, list: "focus" | "ignore" | "hide") =>
    item(label, { [list]: list === "focus" ? [name] : [...state[list], name], zoom: [] });
  const ofFunction = () => [
    div("heading", withoutTemplates(name)),
    filter("Focus on stacks with this function", "focus"),
    filter("Ignore stacks with this function", "ignore"),
    filter("Hide this function", "hide"),
    element("hr"),
    item("Show callers and callees", { view: "functions", selected: symbol }),
    file && item("Show source", { view: "source", selected: symbol, file: "" }),
    ...callJumps(context, symbol, thread),
    element("hr"),
  ];
  event.preventDefault();
  context.tooltip.hide();
  context.menu.show(
    event,
    ...(symbol ? ofFunction() : []),
    item(state.foldRecursion ? "Unfold recursion" : "Fold recursion", { foldRecursion: !state.foldRecursion }),
    item(state.noInline ? "Show inlined frames" : "Hide inlined frames", { noInline: !state.noInline }),
  );
}
