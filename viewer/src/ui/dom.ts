/** Makes elements. Strings always become text, never markup, so any name from a profile is safe here. */
export type Child = Node | string | false | null | undefined;

type Tags = HTMLElementTagNameMap;

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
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

export function button(
  label: string,
  onclick: (event: MouseEvent) => void,
  className = "",
  title = "",
): HTMLButtonElement {
  return Object.assign(element("button", className, label), { onclick, title });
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
