/** A box that floats beside the pointer and stays within the window. */
import { Child, div, fill, styled } from "./dom";

const DISTANCE = 12;

export class Popup {
  readonly element: HTMLElement;

  constructor(role: "tooltip" | "menu") {
    this.element = Object.assign(div(`popup ${role}`), { role, hidden: true });
  }

  show({ clientX, clientY }: MouseEvent, ...content: Child[]): void {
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
