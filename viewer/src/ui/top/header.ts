/** The top of the page: what the profile is, the tabs, the switches, the filters in force, and notices. */
import { briefName, formatMoment, plural } from "../../data/format";
import { matchedCosts } from "../../data/functions";
import { derived } from "../../data/memo";
import { Context, View } from "../context";
import { State, TOP_OF_TREE, ViewName, intervalOf } from "../state";
import { Child, button, choice, div, element, fill, having, span, toggle } from "../widgets/dom";

export const TABS: [ViewName, string][] = [
  ["flame", "Flame graph"],
  ["timeline", "Timeline"],
  ["functions", "Functions"],
  ["tree", "Call tree"],
  ["source", "Source"],
];

export class Header {
  readonly search = Object.assign(element("input"), {
    type: "search",
    placeholder: "Search functions",
    spellcheck: false,
  });
  private readonly matched = element("output", "matched");
  private readonly summary = element("output", "summary");
  private readonly settings = div("group");
  private readonly tabs = div("tabs");
  private readonly controls = div("group");
  private readonly filters = div("filters");
  readonly top: HTMLElement;
  readonly toolbar = having(
    element(
      "nav",
      "",
      div("toolbar", this.tabs, this.controls, div("search", this.matched, this.search)),
      this.filters,
    ),
    { ariaLabel: "Views and filters" },
  );

  private readonly matchedCosts = derived(
    () => [this.context.model.graph(), this.context.model.matches()],
    (graph, matches) => matches && matchedCosts(graph, matches),
  );

  constructor(
    private readonly context: Context,
    private readonly showHelp: () => void,
  ) {
    const { title, command, notices } = context.profile.about;
    const notice = (text: string) => {
      const dismiss = () => {
        box.remove();
        this.tabs.querySelector("button")?.focus();
      };
      const box: HTMLElement = div(
        "notice",
        span("", text),
        having(button("×", dismiss, "", "Dismiss"), { ariaLabel: "Dismiss" }),
      );
      return box;
    };
    const about = [
      span("logo", "Cairn"),
      element("h1", "", title),
      span("command", command),
      this.summary,
      this.settings,
    ];
    this.top = element("header", "", div("about", ...about), div("notices", ...notices.map(notice)));
    this.search.ariaLabel = "Search";
    this.search.oninput = () => context.store.set({ search: this.search.value }, "searching");
    this.search.onblur = () => context.store.endGesture();
  }

  render(view: View): void {
    const { state, store, figures } = this.context;
    const matched = this.matchedCosts();
    fill(this.summary, this.summaryText());
    fill(this.settings, ...this.settingControls());
    fill(
      this.tabs,
      choice(TABS, state.view, (name) => store.set({ view: name })),
    );
    fill(this.controls, ...view.controls());
    fill(this.filters, ...this.chips());
    fill(this.matched, matched && `${figures.share(matched.total)} matched`);
    if (this.search.value !== state.search) this.search.value = state.search;
  }

  private summaryText(): string {
    const { figures, model, profile, state } = this.context;
    const { total, totalBefore, count } = model.graph().costs;
    if (profile.about.isDiff && state.normalize) return `both scaled to ${figures.amount(total)}`;
    if (profile.about.isDiff)
      return `${figures.amount(totalBefore)} → ${figures.amount(total)} (${figures.changeShare(total - totalBefore)})`;
    const saysCount = count > 0 && !state.counts && model.metric().kind !== "counted";
    return figures.amount(total) + (saysCount ? ` in ${plural(count, figures.counted)}` : "");
  }

  private settingControls(): Child[] {
    const { state, store, profile, isDark } = this.context;
    return [
      profile.about.isDiff &&
        !profile.about.normalizes &&
        toggle("Normalize", state.normalize, () => store.set({ normalize: !state.normalize }), "Compare shares"),
      this.metricSwitch(),
      button(
        isDark ? "Light" : "Dark",
        () => store.amend({ theme: isDark ? "light" : "dark" }),
        "",
        "Switch the theme",
      ),
      button("?", this.showHelp, "", "Help"),
    ];
  }

  private metricSwitch(): HTMLElement {
    const { state, store, profile } = this.context;
    const options = profile.metrics.flatMap(({ name, kind }, metric) => {
      const its = profile.series.filter((series) => series.metric === metric);
      if (metric !== state.metric && !its.some(({ isBaseline }) => isBaseline === profile.about.isDiff)) return [];
      const hasCounts = kind !== "counted" && its.some((series) => series.traced || series.count[0] > 0);
      const counted = { label: `${name}: ${kind === "traced" ? "calls" : "samples"}`, metric, counts: true };
      return [{ label: name, metric, counts: false }, ...(hasCounts ? [counted] : [])];
    });
    const isChosen = ({ metric, counts }: (typeof options)[number]) =>
      metric === state.metric && counts === state.counts;
    const select = element(
      "select",
      "",
      ...options.map((option) => new Option(option.label, option.label, false, isChosen(option))),
    );
    const onchange = () =>
      store.set({ metric: options[select.selectedIndex].metric, counts: options[select.selectedIndex].counts });
    return Object.assign(select, { ariaLabel: "Metric", onchange });
  }

  /** One for each filter. A click removes it, unless the command line set it. */
  private chips(): Child[] {
    const { state, store, profile } = this.context;
    const chip = (label: string, without: Partial<State>) =>
      fill(
        button("", () => store.set(without), "chip", "Remove this filter"),
        span("text", label),
      );
    const names = (list: "focus" | "ignore" | "hide") =>
      state[list].map((name) =>
        chip(`${list} ${briefName(name)}`, { [list]: state[list].filter((other) => other !== name) }),
      );
    const range = intervalOf(state.range);
    const moments = range && state.range.map((end) => formatMoment(end, (range.to - range.from) / 100));
    const { length } = state.threads;
    return [
      ...profile.about.filters.map((filter) =>
        Object.assign(span("chip", filter), { title: "Set when the page was written" }),
      ),
      moments && chip(moments.join(" to "), { range: [], window: [] }),
      length > 0 && chip(length === 1 ? profile.threads[state.threads[0]].label : `${length} threads`, { threads: [] }),
      ...(["focus", "ignore", "hide"] as const).flatMap(names),
      state.root > 0 &&
        ["flame", "tree"].includes(state.view) &&
        chip(`${state.direction} of ${briefName(profile.symbols[state.root].name)}`, {
          root: 0,
          direction: "callees",
          ...TOP_OF_TREE,
        }),
      state.foldRecursion && chip("recursion folded", { foldRecursion: false }),
      state.noInline && chip("inlined frames hidden", { noInline: false }),
    ];
  }
}
