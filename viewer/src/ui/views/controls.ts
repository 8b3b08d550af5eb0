/** Switches that several views put in the toolbar. */
import { Context } from "../context";
import { TOP_OF_TREE } from "../state";
import { Child, choice } from "../widgets/dom";

export function threadsChoice({ state, store, profile }: Context): Child {
  const options: [boolean, string][] = [
    [false, "Merged"],
    [true, "Per thread"],
  ];
  return (
    profile.threads.length > 1 &&
    choice(options, state.perThread, (perThread) => store.set({ perThread, ...TOP_OF_TREE }))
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
      (direction) => store.set({ direction, ...TOP_OF_TREE }),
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
