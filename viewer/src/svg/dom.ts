/** The elements of a picture that src/render/svg wrote. */

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";

type Attributes = Record<string, string | number>;

export function byId(id: string): SVGGraphicsElement {
  const element = document.querySelector<SVGGraphicsElement>(`#${id}`);
  if (!element) throw new Error(`the picture has no #${id}`);
  return element;
}

export function setAttributes<Target extends Element>(element: Target, attributes: Attributes): Target {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export function appendSvg(parent: Node, tag: string, attributes: Attributes = {}): SVGElement {
  return parent.appendChild(setAttributes(document.createElementNS(SVG, tag), attributes));
}

export function appendHtml(parent: Node, tag: string, attributes: Attributes): HTMLElement {
  return parent.appendChild(setAttributes(document.createElementNS(HTML, tag), attributes));
}
