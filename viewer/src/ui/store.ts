/** Holds the state, and keeps it in step with the browser's history. */
import { Profile } from "../data/profile";
import { State, fromFragment, toFragment } from "./state";

/** Browsers limit how often the URL may change. */
const MILLISECONDS_BETWEEN_WRITES = 150;

export class Store {
  state: State;
  onChange = () => {};
  onTrack = () => {};
  private gesture = "";
  private writtenAt = -Infinity;
  private pendingWrite = 0;

  constructor(private readonly profile: Profile) {
    this.state = fromFragment(location.hash, profile);
    addEventListener("popstate", () => {
      this.cancelWrite();
      this.gesture = "";
      this.adopt(fromFragment(location.hash, profile));
      this.onChange();
    });
  }

  /** Makes a step that Back undoes. Steps in a row that name the same gesture, such as typing, become one. */
  set(changes: Partial<State>, gesture = ""): void {
    this.step(changes, gesture);
    this.onChange();
  }

  /** Changes the present step. */
  amend(changes: Partial<State>): void {
    this.adopt(changes);
    this.writeSoon();
    this.onChange();
  }

  /** Records what a view already shows, so the page is not rendered again. Without a gesture, it is no step. */
  track(changes: Partial<State>, gesture = ""): void {
    if (gesture) this.step(changes, gesture);
    else {
      this.adopt(changes);
      this.writeSoon();
    }
    this.onTrack();
  }

  endGesture(): void {
    this.gesture = "";
    if (this.pendingWrite) this.write();
  }

  private step(changes: Partial<State>, gesture: string): void {
    if (gesture && gesture === this.gesture) {
      this.adopt(changes);
      this.writeSoon();
      return;
    }
    this.endGesture();
    const before = this.fragment;
    this.adopt(changes);
    if (this.fragment === before) return;
    history.pushState(null, "", this.fragment);
    this.gesture = gesture;
  }

  private get fragment(): string {
    return toFragment(this.state, this.profile);
  }

  private writeSoon(): void {
    const wait = this.writtenAt + MILLISECONDS_BETWEEN_WRITES - performance.now();
    if (wait <= 0) this.write();
    else this.pendingWrite ||= setTimeout(() => this.write(), wait);
  }

  private write(): void {
    this.cancelWrite();
    this.writtenAt = performance.now();
    history.replaceState(null, "", this.fragment);
  }

  private cancelWrite(): void {
    clearTimeout(this.pendingWrite);
    this.pendingWrite = 0;
  }

  /** A list that has not changed stays the same object, so that what was computed from it is kept. */
  private adopt(changes: Partial<State>): void {
    const differs = ([key, value]: [string, unknown]) =>
      JSON.stringify(value) !== JSON.stringify(this.state[key as keyof State]);
    this.state = { ...this.state, ...Object.fromEntries(Object.entries(changes).filter(differs)) };
  }
}
