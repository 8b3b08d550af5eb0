/** What every part of the page works with. */
import { derived } from "../data/memo";
import { Profile } from "../data/profile";
import { Palette } from "../draw/palette";
import { Figures } from "./figures";
import { Model, makeModel } from "./model";
import { State } from "./state";
import { Store } from "./store";
import { Child } from "./widgets/dom";
import { Menu, Popup } from "./widgets/popup";

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export class Context {
  readonly store: Store;
  readonly model: Model;
  readonly figures: Figures;
  readonly palette: () => Palette;
  readonly tooltip = new Popup("tooltip");
  readonly menu = new Menu();

  constructor(readonly profile: Profile) {
    this.store = new Store(profile);
    this.model = makeModel(profile, () => this.state);
    this.figures = new Figures(this.model);
    this.palette = derived(
      () => [this.isDark],
      (isDark) => new Palette(profile.symbols, isDark, getComputedStyle(document.documentElement)),
    );
  }

  get state(): State {
    return this.store.state;
  }

  get isDark(): boolean {
    return this.state.theme === "auto" ? darkScheme.matches : this.state.theme === "dark";
  }

  /** The colour of a function's frames, which is dim if a search passes it over. */
  frameColours(): (symbol: number, traits: number, colour?: string) => string {
    const [palette, matches] = [this.palette(), this.model.matches()];
    return (symbol, traits, colour) =>
      matches && !matches[symbol] ? palette.dimmed : (colour ?? palette.ofSymbol(symbol, traits));
  }
}

/** One of the page's tabs. */
export interface View {
  readonly element: HTMLElement;
  /** Brings it up to date with the state. It is in the document by then. */
  render(): void;
  /** Takes the keyboard's focus. */
  focus(): void;
  /** What it adds to the toolbar. */
  controls(): Child[];
  /** Whether the key meant something here. */
  press(key: string): boolean;
  /** Goes to the next match of the search, or with -1 to the one before. */
  findNext?(step: number): void;
}
