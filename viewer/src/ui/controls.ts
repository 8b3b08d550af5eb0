/** Switches that several views put in the toolbar. */
import { Context } from "./context";
import { Child, choice } from "./dom";

export function threadsChoice({ state, store, profile }: Context): Child {
  const options: [boolean, string][] = [
    [false, "Merged"],
    [true, "Per thread"],
  ];
  return (
    profile.threads.length > 1 && choice(options, state.perThread, (perThread) => store.set({ perThread, zoom: [] }))
  );
}

export function treeChoices(context: Context): Child[] {
  const { state, store } = context;
  return [
    threadsChoice(context),
    choice(
      [
        ["callees", "Callees"],
        ["callers", "Callers"],
      ],
      state.direction,
      (direction) => store.set({ direction, zoom: [] }),
    ),
    choice(
      [
        ["cost", "By cost"],
        ["name", "By name"],
      ],
      state.order,
      (order) => store.set({ order }),
    ),
  ];
}
