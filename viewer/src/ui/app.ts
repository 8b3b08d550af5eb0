/** Puts the page together, and renders it whenever the state changes. */
import { lazy } from "../data/memo";
import { Profile } from "../data/profile";
import { Context, View, darkScheme } from "./context";
import { element, fill } from "./dom";
import { FlameView } from "./flame_view";
import { FunctionsView } from "./functions_view";
import { Header, TABS } from "./header";
import { helpDialog } from "./help";
import { SourceView } from "./source_view";
import { ViewName } from "./state";
import { Strips } from "./strips";
import { TimelineView } from "./timeline_view";
import { TreeView } from "./tree_view";

export class App {
  private readonly context = new Context(this.profile);
  private readonly help = helpDialog();
  private readonly header = new Header(this.context, () => this.help.showModal());
  private readonly strips = new Strips(this.context);
  private readonly main = element("main");
  private readonly views: Record<ViewName, () => View> = {
    flame: lazy(() => new FlameView(this.context)),
    timeline: lazy(() => new TimelineView(this.context)),
    functions: lazy(() => new FunctionsView(this.context)),
    tree: lazy(() => new TreeView(this.context)),
    source: lazy(() => new SourceView(this.context)),
  };

  constructor(private readonly profile: Profile) {}

  start(): void {
    const { store, tooltip, menu } = this.context;
    document.body.append(
      this.header.top,
      this.strips.element,
      this.header.toolbar,
      this.main,
      tooltip.element,
      menu.element,
      this.help,
    );
    store.onChange = darkScheme.onchange = () => this.render();
    addEventListener("click", () => menu.hide());
    addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && !this.help.open && this.press(event.key))
        event.preventDefault();
    });
    this.render();
  }

  private get view(): View {
    return this.views[this.context.state.view]();
  }

  private render(): void {
    const { view, context } = this;
    document.documentElement.dataset.theme = context.isDark ? "dark" : "light";
    context.tooltip.hide();
    this.header.render(view);
    this.strips.render();
    if (!view.element.isConnected) fill(this.main, view.element);
    view.render();
  }

  /** Whether the key meant something. */
  private press(key: string): boolean {
    const { search } = this.header;
    const tab = TABS[Number(key) - 1];
    if (key === "Escape") this.escape();
    else if (document.activeElement === search && key === "Enter") search.blur();
    else if (document.activeElement?.matches("input, select")) return false;
    else if (key === "/") search.select();
    else if (key === "?") this.help.showModal();
    else if (tab) this.context.store.set({ view: tab[0] });
    else return this.view.press?.(key) ?? false;
    return true;
  }

  private escape(): void {
    const { menu, state, store } = this.context;
    this.header.search.blur();
    if (!menu.element.hidden) menu.hide();
    else if (state.search) store.set({ search: "" });
    else this.view.press?.("0");
  }
}
