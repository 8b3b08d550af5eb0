/** Puts the page together, and renders it whenever the state changes. */
import { lazy } from "../data/memo";
import { Profile } from "../data/profile";
import { Context, View, darkScheme } from "./context";
import { ViewName } from "./state";
import { Header } from "./top/header";
import { helpDialog } from "./top/help";
import { Strips } from "./top/strips";
import { FlameView } from "./views/flame";
import { FunctionsView } from "./views/functions";
import { GroupsView } from "./views/groups";
import { SourceView } from "./views/source";
import { TimelineView } from "./views/timeline";
import { TreeView } from "./views/tree";
import { element, followKeys } from "./widgets/dom";

export class App {
  private readonly context = new Context(this.profile);
  private readonly help = helpDialog();
  private readonly header = new Header(this.context, () => this.help.showModal());
  private readonly strips = new Strips(this.context);
  private readonly main = element("main");
  private readonly stage = element("div", "stage");
  private readonly views: Record<ViewName, () => View> = {
    flame: lazy(() => new FlameView(this.context)),
    timeline: lazy(() => new TimelineView(this.context)),
    functions: lazy(() => new FunctionsView(this.context)),
    tree: lazy(() => new TreeView(this.context)),
    source: lazy(() => new SourceView(this.context)),
    groups: lazy(() => new GroupsView(this.context)),
  };

  constructor(private readonly profile: Profile) {}

  start(): void {
    const { store, tooltip, menu } = this.context;
    document.body.append(this.header.top, this.strips.element, this.header.toolbar, this.main, this.help);
    this.main.append(this.stage, tooltip.element, menu.element);
    store.onChange = darkScheme.onchange = () => this.render();
    store.onTrack = () => this.strips.range.render();
    followKeys(document.documentElement, (key, { shiftKey }) => !this.help.open && this.press(key, shiftKey));
    this.render();
  }

  private get view(): View {
    return this.views[this.context.state.view]();
  }

  private render(): void {
    const { view, context } = this;
    document.documentElement.dataset.theme = context.isDark ? "dark" : "light";
    context.tooltip.hide();
    context.menu.hide();
    const hadFocus = document.activeElement !== document.body;
    this.header.render(view);
    this.strips.render();
    if (!view.element.isConnected) this.stage.replaceChildren(view.element);
    view.render();
    if (hadFocus && document.activeElement === document.body) view.focus();
  }

  /** Whether the key meant something. */
  private press(key: string, isShifted: boolean): boolean {
    const { search } = this.header;
    const tab = this.header.tabs[Number(key) - 1];
    if (key === "Escape") this.escape();
    else if (document.activeElement === search && key === "Enter") this.endSearch(isShifted ? -1 : 1);
    else if (document.activeElement?.matches("input, select")) return false;
    else if (key === "/") search.select();
    else if (key === "?") this.help.showModal();
    else if (tab) this.context.store.set({ view: tab[0] });
    else if (key === "n" || key === "N") this.view.findNext?.(key === "n" ? 1 : -1);
    else return this.view.press(key);
    return true;
  }

  /** In a view that steps through the matches, Enter does that; elsewhere it leaves the search for the view. */
  private endSearch(step: number): void {
    this.context.store.endGesture();
    if (this.view.findNext) this.view.findNext(step);
    else this.view.focus();
  }

  private escape(): void {
    const { state, store, tooltip } = this.context;
    const isInSearch = document.activeElement === this.header.search;
    if (isInSearch) this.view.focus();
    if (state.search) store.set({ search: "" });
    else if (!isInSearch) this.view.press("0");
    tooltip.hide();
  }
}
