/** Makes elements. Strings always become text, never markup, so any name from a profile is safe here. */
export type Child = Node | string | false | null | undefined;

type Tags = HTMLElementTagNameMap;

export interface Point {
  clientX: number;
  clientY: number;
}

export const tabStops = (parent: Element) => [
  ...parent.querySelectorAll<HTMLElement>("button, select, input, summary, [tabindex='0']"),
];

/** If `parent` holds the focus before the change, the same control has it afterwards, though made anew. */
export function keepingFocus(parent: Element, change: () => void): void {
  const focused = document.activeElement as HTMLElement;
  const index = parent.contains(focused) ? tabStops(parent).indexOf(focused) : -1;
  change();
  if (index < 0) return;
  const labelOf = (control: HTMLElement) => control.ariaLabel ?? control.textContent;
  const stops = tabStops(parent);
  const inPlace = stops[Math.min(index, stops.length - 1)];
  const same = inPlace && [inPlace, ...stops].find((control) => labelOf(control) === labelOf(focused));
  (same ?? inPlace)?.focus({ preventScroll: true });
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  keepingFocus(parent, () =>
    parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child))),
  );
  return parent;
}

export function element<Tag extends keyof Tags>(tag: Tag, className = "", ...children: Child[]): Tags[Tag] {
  return fill(Object.assign(document.createElement(tag), className ? { className } : {}), ...children);
}

export const div = (className: string, ...children: Child[]) => element("div", className, ...children);
export const span = (className: string, ...children: Child[]) => element("span", className, ...children);

export function styled<Styled extends HTMLElement>(target: Styled, style: Partial<CSSStyleDeclaration>): Styled {
  Object.assign(target.style, style);
  return target;
}

/** Sets properties, such as a title or a role. */
export function having<Target extends HTMLElement>(target: Target, properties: Partial<Target>): Target {
  return Object.assign(target, properties);
}

export function button(
  label: string,
  onclick: (event: MouseEvent) => void,
  className = "",
  title = "",
): HTMLButtonElement {
  return Object.assign(element("button", className, label), { onclick }, title && { title });
}

export function toggle(
  label: string,
  isOn: boolean,
  onclick: (event: MouseEvent) => void,
  title = "",
): HTMLButtonElement {
  return Object.assign(button(label, onclick, "", title), { ariaPressed: String(isOn) });
}

/** A row of buttons of which one is pressed. */
export function choice<Value>(
  options: [NoInfer<Value>, string][],
  chosen: Value,
  choose: (value: Value) => void,
): HTMLElement {
  return div("choice", ...options.map(([value, label]) => toggle(label, value === chosen, () => choose(value))));
}

/** A drop-down list. */
export function picker<Value>(
  label: string,
  options: [NoInfer<Value>, string][],
  chosen: Value,
  choose: (value: Value) => void,
): HTMLElement {
  const select = element(
    "select",
    "",
    ...options.map(([value, text]) => new Option(text, text, false, value === chosen)),
  );
  return having(select, { ariaLabel: label, title: label, onchange: () => choose(options[select.selectedIndex][0]) });
}

export const MENU_KEY = "m";

/** Sends the keys pressed within `target` to `press`, which says whether one meant something. */
export function followKeys(target: HTMLElement, press: (key: string, event: KeyboardEvent) => boolean): void {
  target.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const isButtonPress = event.target instanceof HTMLButtonElement && ["Enter", " "].includes(event.key);
    const asksForMenu = event.key === "ContextMenu" || (event.key === "F10" && event.shiftKey);
    if (!isButtonPress && press(asksForMenu ? MENU_KEY : event.key, event)) event.preventDefault();
  });
}

/** Where an arrow or paging key leads from one of `count` rows; undefined for other keys. */
export function rowAfterKey(key: string, row: number, count: number): number | undefined {
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -count, End: count }[key];
  return step ? Math.max(Math.min(row + step, count - 1), 0) : undefined;
}

/** Calls `move` as the pointer that went down is dragged, and then `end` with whether it was. */
export function followDrag(
  down: PointerEvent,
  move: (event: PointerEvent) => void,
  end: (dragged: boolean) => void,
): void {
  const CLICK_SLACK = 3;
  const listeners = new AbortController();
  let dragged = false;
  const onMove = (event: PointerEvent) => {
    dragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_SLACK;
    if (dragged) move(event);
  };
  const onEnd = (event: PointerEvent) => {
    listeners.abort();
    end(dragged || event.type === "pointercancel");
  };
  addEventListener("pointermove", onMove, listeners);
  addEventListener("pointerup", onEnd, listeners);
  addEventListener("pointercancel", onEnd, listeners);
}
