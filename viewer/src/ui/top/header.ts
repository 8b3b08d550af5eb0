/** The top of the page: what the profile is, notices, the switches, the tabs, and the filters in force. */
import { ClockKind } from "../../data/clock";
import { plural } from "../../data/format";
import { matchedCosts } from "../../data/functions";
import { derived, lazy } from "../../data/memo";
import { hasScripts } from "../../data/paths";
import { formatTime } from "../../rules/units";
import { Context, View } from "../context";
import { State, ViewName } from "../state";
import { Child, button, choice, div, element, fill, having, picker, span, toggle } from "../widgets/dom";
import { chips } from "./chips";

const TABS: [ViewName, string][] = [
  ["flame", "Flame graph"],
  ["timeline", "Timeline"],
  ["functions", "Functions"],
  ["tree", "Call tree"],
  ["source", "Source"],
  ["groups", "Groups"],
];
const CLOCKS: [ClockKind, string][] = [
  ["elapsed", "Elapsed time"],
  ["local", "Local time"],
  ["utc", "UTC"],
];
const FRAMES: [State["frames"], string][] = [
  ["mixed", "Mixed frames"],
  ["native", "Native frames"],
  ["script", "Script frames"],
];

export class Header {
  readonly search = having(element("input"), { type: "search", ariaLabel: "Search", spellcheck: false });
  readonly tabs = TABS.filter(([name]) => name !== "groups" || this.context.model.groupings().length);
  private readonly matched = element("output", "matched");
  private readonly summary = element("output", "summary");
  private readonly settings = div("group");
  private readonly notices = div("notices");
  private readonly tabBar = div("tabs");
  private readonly controls = div("group");
  private readonly filters = div("filters");
  readonly top: HTMLElement;
  readonly toolbar = having(
    element(
      "nav",
      "",
      div("toolbar", this.tabBar, this.controls, div("search", this.matched, this.search)),
      this.filters,
    ),
    { ariaLabel: "Views and filters" },
  );
  private readonly dismissed = new Set<string>();
  private readonly hasScripts = lazy(() => hasScripts(this.context.profile));

  private readonly matchedCosts = derived(
    () => [this.context.model.graph(), this.context.model.matches()],
    (graph, matches) => matches && matchedCosts(graph, matches),
  );
  /** Each metric by value and, where that says something else, by count. */
  private readonly weighings = lazy(() => {
    const { metrics, series, about } = this.context.profile;
    return metrics.flatMap(({ name, kind, role }, metric) => {
      const its = series.filter((each) => each.metric === metric);
      const hasData = its.some(({ run }) => run.isBaseline === about.isDiff) || role === "heap";
      if (metric !== about.metric && !hasData) return [];
      const hasCounts = kind !== "counted" && its.some((each) => each.traced || each.count[0] > 0);
      const counted = { label: `${name}: ${kind === "traced" ? "calls" : "samples"}`, metric, counts: true };
      return [{ label: name, metric, counts: false }, ...(hasCounts ? [counted] : [])];
    });
  });

  constructor(
    private readonly context: Context,
    private readonly showHelp: () => void,
  ) {
    const { title, command } = context.profile.about;
    const about = [span("logo", "Cairn"), having(element("h1", "", title), { title }), span("command", command)];
    this.top = element("header", "", div("about", ...about, this.summary, this.settings), this.notices);
    this.search.oninput = () => context.store.set({ search: this.search.value }, "searching");
    this.search.onblur = () => context.store.endGesture();
  }

  render(view: View): void {
    const { state, store, figures } = this.context;
    const matched = state.view !== "groups" && this.matchedCosts();
    const roughly = this.context.profile.edges.length ? "≈ " : "";
    fill(this.summary, this.summaryText());
    fill(this.settings, ...this.settingControls());
    fill(this.notices, ...this.noticeTexts().map((text) => this.notice(text)));
    fill(
      this.tabBar,
      choice(this.tabs, state.view, (name) => store.set({ view: name })),
    );
    fill(this.controls, ...view.controls());
    fill(this.filters, ...chips(this.context));
    fill(this.matched, matched && `${roughly}${figures.share(matched.total)} matched`);
    this.search.placeholder = state.view === "groups" ? "Search groups" : "Search functions";
    if (this.search.value !== state.search) this.search.value = state.search;
  }

  private noticeTexts(): string[] {
    const { timeStep } = this.context.profile.about;
    const merged = `Times are kept in steps of ${formatTime(timeStep)}, and the timeline's order within a step means nothing. For the detail of a shorter span, use cairn view --time.`;
    return [...this.context.model.metric().notices, ...(timeStep ? [merged] : [])].filter(
      (text) => !this.dismissed.has(text),
    );
  }

  private notice(text: string): HTMLElement {
    const dismiss = () => {
      this.dismissed.add(text);
      this.context.store.amend({});
    };
    return div("notice", span("", text), having(button("×", dismiss, "", "Dismiss"), { ariaLabel: "Dismiss" }));
  }

  private summaryText(): string {
    const { figures, model, profile, state } = this.context;
    const { costs } = model.graph();
    const { total, totalBefore, count } = costs;
    const means = profile.runs.length > 2 ? `means of ${profile.runs.length} runs: ` : "";
    if (profile.about.isDiff && state.normalize) return `${means}both scaled to ${figures.amount(total)}`;
    if (profile.about.isDiff)
      return `${means}${figures.amount(totalBefore)} → ${figures.amount(total)} (${figures.changeShare(costs, "total")})`;
    const saysCount = count > 0 && !state.counts && model.metric().kind !== "counted";
    return figures.amount(total) + (saysCount ? ` in ${plural(count, figures.counted)}` : "");
  }

  private settingControls(): Child[] {
    const { state, store, profile, isDark } = this.context;
    const weighings = this.weighings();
    const weighing = weighings.findIndex(({ metric, counts }) => metric === state.metric && counts === state.counts);
    const weigh = (index: number) => store.set({ metric: weighings[index].metric, counts: weighings[index].counts });
    return [
      profile.about.isDiff &&
        !profile.about.normalizes &&
        toggle("Normalize", state.normalize, () => store.set({ normalize: !state.normalize }), "Compare shares"),
      picker(
        "Metric",
        weighings.map(({ label }, index) => [index, label]),
        weighing,
        weigh,
      ),
      this.hasScripts() && picker("Frames", FRAMES, state.frames, (frames) => store.set({ frames })),
      profile.about.clock && picker("Clock", CLOCKS, state.clock, (clock) => store.amend({ clock })),
      button(
        isDark ? "Light" : "Dark",
        () => store.amend({ theme: isDark ? "light" : "dark" }),
        "",
        "Switch the theme",
      ),
      button("?", this.showHelp, "", "Help"),
    ];
  }
}
