/** Holds the state, and keeps it in step with the browser's history. */
import { Profile } from "../data/profile";
import { State, fromFragment, toFragment } from "./state";

export class Store {
  state: State;
  onChange = () => {};

  constructor(private readonly profile: Profile) {
    this.state = fromFragment(location.hash, profile);
    addEventListener("popstate", () => this.adopt(fromFragment(location.hash, profile)));
  }

  /** Makes a step that Back undoes. */
  set(changes: Partial<State>): void {
    const fragment = this.fragmentWith(changes);
    if (fragment !== (location.hash || "#")) history.pushState(null, "", fragment);
    this.adopt(changes);
  }

  /** Changes the present step, for what comes in many small ones. */
  amend(changes: Partial<State>): void {
    history.replaceState(null, "", this.fragmentWith(changes));
    this.adopt(changes);
  }

  private fragmentWith(changes: Partial<State>): string {
    return toFragment({ ...this.state, ...changes }, this.profile);
  }

  /** A list that has not changed stays the same object, so that what was computed from it is kept. */
  private adopt(changes: Partial<State>): void {
    const differs = ([key, value]: [string, unknown]) =>
      JSON.stringify(value) !== JSON.stringify(this.state[key as keyof State]);
    this.state = { ...this.state, ...Object.fromEntries(Object.entries(changes).filter(differs)) };
    this.onChange();
  }
}
