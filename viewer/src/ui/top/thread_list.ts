/** The list that chooses threads. It has elements only for the rows in view, and is one stop for Tab. */
import { formatPercent } from "../../data/format";
import { derived } from "../../data/memo";
import { Thread } from "../../data/profile";
import { ThreadRow } from "../../data/threads";
import { searchPattern } from "../../rules/search";
import { Context } from "../context";
import { Child, button, div, element, fill, followKeys, having, rowAfterKey, span, styled } from "../widgets/dom";

export const STRIP_HEIGHT = 18;
const CURSOR_ID = "thread-cursor";

export class ThreadList {
  private readonly search = having(element("input"), { type: "search", ariaLabel: "Find threads", spellcheck: false });
  private readonly buttons = div("group");
  readonly tools = div("tools", this.search, this.buttons);
  private readonly labels = div("labels");
  readonly element = having(div("threads", div("rows", this.labels, this.plot)), {
    role: "listbox",
    ariaLabel: "Threads",
    ariaMultiSelectable: "true",
    tabIndex: 0,
  });
  private cursor: Thread | null = null;

  readonly rows = derived(
    () => [this.context.model.threads(), this.context.state.threadSearch],
    (all, search) => {
      const pattern = searchPattern(search);
      return all.filter(({ thread }) => pattern.test(thread.label));
    },
  );
  private readonly whole = derived(
    () => [this.context.model.threads()],
    (all) => all.reduce((sum, { cost }) => sum + cost, 0),
  );

  /** `plot` stands beside the labels, and scrolls with them. */
  constructor(
    private readonly context: Context,
    private readonly plot: HTMLElement,
  ) {
    this.search.oninput = () => context.store.set({ threadSearch: this.search.value }, "finding threads");
    followKeys(this.search, (key) => this.pressInSearch(key));
    followKeys(this.element, (key) => this.press(key));
  }

  /** The index of the first row in view, and the rows from there. */
  inView(): [number, ThreadRow[]] {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.floor(scrollTop / STRIP_HEIGHT);
    return [first, this.rows().slice(first, first + clientHeight / STRIP_HEIGHT + 2)];
  }

  render(): void {
    const { state, model } = this.context;
    const { length } = model.threads();
    this.tools.classList.toggle("idle", length < 2);
    this.search.placeholder = `Find in ${length} threads`;
    if (this.search.value !== state.threadSearch) this.search.value = state.threadSearch;
    fill(this.buttons, ...this.toolButtons());
    styled(this.labels, { height: `${Math.max(this.rows().length, 1) * STRIP_HEIGHT}px`, paddingTop: "0" });
  }

  renderRows(): void {
    const [first, shown] = this.inView();
    const none = having(div("label hint", "No thread matches"), { role: "option", ariaDisabled: "true" });
    const labels = shown.length ? shown.map((row, i) => this.label(row, first + i)) : [none];
    fill(styled(this.labels, { paddingTop: `${first * STRIP_HEIGHT}px` }), ...labels);
    if (this.labels.querySelector(".cursor")) this.element.setAttribute("aria-activedescendant", CURSOR_ID);
    else this.element.removeAttribute("aria-activedescendant");
  }

  private get cursorIndex(): number {
    return Math.max(
      this.rows().findIndex(({ thread }) => thread === this.cursor),
      0,
    );
  }

  private toolButtons(): Child[] {
    const { state, store } = this.context;
    const other = state.threadOrder === "cost" ? "name" : "cost";
    const { length } = this.rows();
    const sorter = button(`${state.threadOrder} ▾`, () => store.set({ threadOrder: other }), "", `Sort by ${other}`);
    return [
      state.threadSearch && length > 0 && button(`Choose ${length}`, () => this.choose(this.rows())),
      having(sorter, { ariaLabel: `Threads are sorted by ${state.threadOrder}` }),
    ];
  }

  private label(row: ThreadRow, index: number): HTMLElement {
    const { state, figures } = this.context;
    const { id, name, ids, label } = row.thread;
    const isChosen = state.threads.includes(id);
    const box = span("check");
    const isCursor = index === this.cursorIndex;
    const look = `label ${isCursor ? "cursor" : ""} ${state.threads.length && !isChosen ? "hint" : ""}`;
    const parts = [
      span("text", name || (ids ? "" : label)),
      span("ids", ids),
      span("cost", formatPercent(row.cost, this.whole())),
    ];
    return having(div(look, box, ...parts), {
      role: "option",
      ariaSelected: String(isChosen),
      ariaPosInSet: String(index + 1),
      ariaSetSize: String(this.rows().length),
      title: `${label}: ${figures.amount(row.cost)}\nClick to choose it alone; tick the box to add it.`,
      onclick: (event) => this.click(index, event, event.target === box),
      ...(isCursor && { id: CURSOR_ID }),
    });
  }

  private click(index: number, { ctrlKey, metaKey, shiftKey }: MouseEvent, isOnBox: boolean): void {
    const [from, to] = [this.cursorIndex, index].sort((a, b) => a - b);
    const { thread } = this.rows()[index];
    this.cursor = thread;
    if (shiftKey) this.choose(this.rows().slice(from, to + 1), this.context.state.threads);
    else if (ctrlKey || metaKey || isOnBox) this.toggle(thread);
    else this.chooseAlone(thread);
  }

  private choose(rows: ThreadRow[], besides: readonly number[] = []): void {
    this.context.store.set({ threads: [...new Set([...besides, ...rows.map(({ thread }) => thread.id)])] });
  }

  private toggle({ id }: Thread): void {
    const { threads } = this.context.state;
    this.context.store.set({
      threads: threads.includes(id) ? threads.filter((other) => other !== id) : [...threads, id],
    });
  }

  /** For the thread that is alone already, that is all of them again. */
  private chooseAlone({ id }: Thread): void {
    this.context.store.set({ threads: String(this.context.state.threads) === String(id) ? [] : [id] });
  }

  private pressInSearch(key: string): boolean {
    if (key === "Enter") this.choose(this.context.state.threadSearch ? this.rows() : []);
    else if (key === "Escape") this.context.store.set({ threadSearch: "" });
    return key === "Enter" || key === "Escape";
  }

  private press(key: string): boolean {
    const rows = this.rows();
    const next = rowAfterKey(key, this.cursorIndex, rows.length);
    if (!rows.length || (next === undefined && key !== " " && key !== "Enter")) return false;
    this.cursor = rows[next ?? this.cursorIndex].thread;
    const y = this.cursorIndex * STRIP_HEIGHT;
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(Math.max(scrollTop, y + STRIP_HEIGHT - clientHeight), y);
    if (key === " ") this.toggle(this.cursor);
    else if (key === "Enter") this.chooseAlone(this.cursor);
    else this.renderRows();
    return true;
  }
}
