/** Beside the timeline: what the selected box's time was made of, and whom it waited for. */
import { Part, breakDown, canBreakDown, symbolsOfStack } from "../../data/breakdown";
import { briefName, formatPercent } from "../../data/format";
import { derived, lazy } from "../../data/memo";
import { Thread } from "../../data/profile";
import { Interval } from "../../data/selection";
import { formatTime } from "../../rules/units";
import { Context } from "../context";
import { TOP_OF_TREE, intervalOf } from "../state";
import { Child, button, div, element, fill, having, span } from "../widgets/dom";
import { scrollingTo, selecting } from "./actions";

const TITLES: [Part["kind"], string][] = [
  ["ran", "Ran"],
  ["waited", "Waited"],
  ["woken", "Woken by"],
];
const MOST_PARTS = 6;

export class BreakdownPanel {
  readonly element = having(element("section", "side breakdown"), { ariaLabel: "What the selected box was made of" });
  readonly isPossible = lazy(() => canBreakDown(this.context.profile));

  private readonly box = derived(
    () => [this.context.state.box],
    ([id, ...ends]) => {
      const { profile, model } = this.context;
      const [thread, time] = [profile.threads[id], intervalOf(ends)];
      return thread && time && this.isPossible()
        ? { thread, time, parts: breakDown(profile, model.wakeups(), thread, time) }
        : null;
    },
  );

  constructor(private readonly context: Context) {}

  render(): void {
    const { store, model } = this.context;
    const box = this.box();
    this.element.hidden = !box;
    if (!box) return;
    const { thread, time, parts } = box;
    const length = time.to - time.from;
    const close = having(
      button("×", () => store.set({ box: [] }), "small"),
      { ariaLabel: "Close the breakdown" },
    );
    const list = ([kind, title]: (typeof TITLES)[number]) =>
      this.list(
        title,
        parts.filter((part) => part.kind === kind),
        length,
      );
    fill(
      this.element,
      div(
        "card title",
        div(
          "",
          div("heading", `${formatTime(length)} of ${thread.label}`),
          div("place", `from ${model.clock().format(time.from, length / 100)}`),
        ),
        close,
      ),
      ...TITLES.flatMap(list),
      !parts.length && div("part hint", "No sample or wait falls within it."),
      parts.length > 0 &&
        div(
          "buttons",
          button("Show its stacks", () => this.showStacks(thread, time)),
        ),
    );
  }

  private list(title: string, parts: Part[], length: number): Child[] {
    if (!parts.length) return [];
    const sum = (some: Part[]) => some.reduce((total, { nanoseconds }) => total + nanoseconds, 0);
    const line = (time: number, ...subject: Child[]) =>
      div("part", span("time", formatTime(time)), div("what", ...subject));
    const rest = parts.slice(MOST_PARTS);
    return [
      element("h2", "", title, span("hint", ` ${formatPercent(sum(parts), length)} of the time`)),
      ...parts.slice(0, MOST_PARTS).map((part) => line(part.nanoseconds, ...this.describe(part))),
      rest.length > 0 && line(sum(rest), span("hint", `${rest.length} more`)),
    ];
  }

  private describe({ symbol, marker, wakeup }: Part): Child[] {
    const { symbols } = this.context.profile;
    const { name } = symbols[symbol];
    const stack = wakeup
      ? symbolsOfStack(this.context.profile, wakeup.stack).map((id) => briefName(symbols[id].name))
      : [];
    const frames = stack.map((text) => div("text", text));
    return [
      having(span("name", briefName(name)), { title: name }),
      marker && marker !== symbol ? span("hint", ` ${symbols[marker].name}`) : null,
      wakeup?.label && span("hint", ` in ${wakeup.label}`),
      frames.length > 1 && element("details", "", element("summary", "", "Its stack"), ...frames),
      wakeup?.thread && button("Go to waker", () => this.showWaker(symbol, wakeup.thread as Thread, wakeup), "small"),
    ];
  }

  /** Selects what the waker did for as long as the other waited. */
  private showWaker(symbol: number, thread: Thread, { time, wait }: { time: number; wait: number }): void {
    const { store, state, model, profile } = this.context;
    // A trace has no track for a thread in which nothing was probed.
    const wall = profile.metrics.findIndex(({ role }) => role === "wall");
    const metric = model.isTrace() && wall >= 0 ? wall : state.metric;
    const margin = Math.ceil(wait / 8);
    store.set({
      ...selecting({ symbol, thread }),
      metric,
      threads: state.threads.length ? [...new Set([...state.threads, thread.id])] : [],
      box: [thread.id, time - wait, time],
      window: [time - wait - margin, time + margin],
    });
    store.amend(scrollingTo(this.context, thread));
  }

  /** The flame graph of just that time, in the metric that has both running and waiting, if there is one. */
  private showStacks(thread: Thread, { from, to }: Interval): void {
    const { store, profile } = this.context;
    const wall = profile.metrics.findIndex(({ role }) => role === "wall");
    const metric = wall >= 0 ? wall : profile.metrics.findIndex(({ role }) => role === "cpu" || role === "waits");
    store.set({
      view: "flame",
      metric,
      counts: false,
      threads: [thread.id],
      range: [from, to],
      window: [],
      ...TOP_OF_TREE,
    });
  }
}
