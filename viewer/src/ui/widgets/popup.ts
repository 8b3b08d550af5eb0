/** Boxes that float beside a point, and stay within the window. */
import { Child, Point, button, div, fill, followKeys, having, rowAfterKey, styled, tabStops } from "./dom";

const DISTANCE = 12;

export class Popup {
  readonly element: HTMLElement;

  constructor(role: "tooltip" | "menu") {
    this.element = having(div(`popup ${role}`), { role, hidden: true });
  }

  show({ clientX, clientY }: Point, ...content: Child[]): void {
    fill(styled(this.element, { left: "0", top: "0" }), ...content).hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.element;
    const left = Math.min(clientX + DISTANCE, innerWidth - width - DISTANCE);
    const top = clientY + DISTANCE + height > innerHeight ? clientY - DISTANCE - height : clientY + DISTANCE;
    styled(this.element, { left: `${Math.max(left, 0)}px`, top: `${Math.max(top, 0)}px` });
  }

  hide(): void {
    this.element.hidden = true;
  }
}

/** It takes the focus while it is open, and then gives it back. */
export class Menu extends Popup {
  private opener: Element | null = null;

  constructor() {
    super("menu");
    this.element.ariaLabel = "Actions";
    followKeys(this.element, (key, { shiftKey }) =>
      this.press(key === "Tab" ? (shiftKey ? "ArrowUp" : "ArrowDown") : key),
    );
    addEventListener("pointerdown", ({ target }) => this.element.contains(target as Node) || this.hide());
  }

  item(label: string, act: () => void): HTMLElement {
    const choose = () => {
      this.hide();
      act();
    };
    return having(button(label, choose), { role: "menuitem" });
  }

  override show(point: Point, ...content: Child[]): void {
    this.hide();
    this.opener = document.activeElement;
    super.show(point, ...content);
    tabStops(this.element)[0]?.focus();
  }

  override hide(): void {
    if (this.element.contains(document.activeElement)) (this.opener as HTMLElement).focus({ preventScroll: true });
    super.hide();
  }

  private press(key: string): boolean {
    const items = tabStops(this.element);
    const next = rowAfterKey(key, items.indexOf(document.activeElement as HTMLElement), items.length);
    if (next !== undefined) items[next].focus();
    else if (key === "Escape") this.hide();
    return true;
  }
}
