/** The script of a flame graph in SVG: zoom, search and details. The picture stands without it. */
import { cutText, fitName } from "../rules/names";
import { Graph, readGraph } from "./data";
import { appendHtml, appendSvg, byId } from "./dom";
import { findMatches, markMatches } from "./matches";
import { HEADER_HEIGHT, MARGIN, Scene, boxAt, fullWidth, isIcicle, picture, pictureWidth } from "./scene";
import { plainScene, showScene, zoomedScene } from "./scene";

const DETAILS_COLUMNS = fullWidth / 6.7;
/** Of a window's height: how much shows a zoomed box's callers. */
const ROOM_FOR_CALLERS = 0.2;

const header = byId("header");
const squeezedNote = document.getElementById("squeezed");
const details = appendSvg(header, "text", { id: "details", x: MARGIN, y: 64 });
const panel = appendSvg(header, "foreignObject", { x: MARGIN, y: 24, width: fullWidth, height: 30 });
const controls = appendHtml(panel, "div", { id: "controls" });
const matched = appendHtml(controls, "output", { id: "matched" });
const expand = appendHtml(controls, "button", { id: "expand", class: squeezedNote ? "" : "hidden" });
const reset = appendHtml(controls, "button", { id: "reset", class: "hidden" });
const search = appendHtml(controls, "input", {
  id: "search",
  type: "search",
  placeholder: "Search, then Enter to zoom",
  "aria-label": "Search",
}) as HTMLInputElement;
expand.textContent = "Show all rows";
reset.textContent = "Reset zoom";
search.value = new URLSearchParams(location.search).get("s") ?? "";

/** Keeps the header in sight in a picture that is taller than the window. */
function followScroll(): void {
  const { top, width } = picture.getBoundingClientRect();
  header.setAttribute("transform", `translate(0 ${Math.max(0, (-top * pictureWidth) / width) || 0})`);
}

class Explorer {
  private readonly plain: Scene;
  private scene: Scene;
  private matches;
  private visited = 0;

  constructor(private readonly graph: Graph) {
    this.scene = this.plain = plainScene(graph);
    this.matches = findMatches(graph, "");
    picture.classList.add("live");
    if (search.value) this.find();
    if (window === window.top) this.scrollToTarget();
  }

  private scrollToTarget(): void {
    const { top, width } = picture.getBoundingClientRect();
    const row = this.scene.rows[this.graph.depths[this.scene.target] ?? 0];
    const y = window.scrollY + top + ((row.top - (isIcicle ? HEADER_HEIGHT : 0)) * width) / pictureWidth;
    window.scrollTo(0, y - window.innerHeight * (isIcicle ? ROOM_FOR_CALLERS : 1 - ROOM_FOR_CALLERS));
    followScroll();
  }

  /** Without a box, goes back to the plain image. */
  zoom(box?: number): void {
    const isPlain = box === undefined || (!squeezedNote && this.graph.widths[box] === this.graph.widths[0]);
    showScene((this.scene = isPlain ? this.plain : zoomedScene(this.graph, box)));
    markMatches(this.graph, this.scene, this.matches);
    reset.classList.toggle("hidden", isPlain);
    expand.classList.toggle("hidden", !isPlain || !squeezedNote);
    squeezedNote?.classList.toggle("hidden", !isPlain);
    this.scrollToTarget();
  }

  find(): void {
    this.matches = findMatches(this.graph, search.value);
    this.visited = 0;
    matched.textContent = this.matches.share;
    picture.classList.toggle("searching", search.value !== "");
    markMatches(this.graph, this.scene, this.matches);
  }

  private zoomToNextMatch(): void {
    const { outermost } = this.matches;
    if (!outermost.length) return;
    const box = outermost[this.visited++ % outermost.length];
    this.zoom(box);
    this.showDetails(box);
  }

  boxUnder({ target, clientX, clientY }: MouseEvent): number | undefined {
    if (!(target instanceof Element) || header.contains(target)) return undefined;
    const point = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM()?.inverse());
    return this.scene.boxOfGroup.get(target.closest(".frame") ?? target) ?? boxAt(this.graph, this.scene, point);
  }

  /** The figures matter more than all of a long name. */
  showDetails(box?: number): void {
    const figures = box === undefined ? "" : this.graph.captionOf(box).replaceAll("\n", " · ");
    const name = box === undefined ? "" : this.graph.lookOf(box).name;
    details.textContent = cutText(fitName(name, Math.max(DETAILS_COLUMNS - figures.length, 30)) + figures, DETAILS_COLUMNS);
  }

  onKey({ key, target }: KeyboardEvent): void {
    if (key === "Enter" && target === search) {
      this.zoomToNextMatch();
    } else if (key === "Escape" && search.value) {
      search.value = "";
      this.find();
    } else if (key === "Escape") {
      this.zoom();
    }
  }
}

/** What the user does while the data is being unpacked waits for it. */
const ready = readGraph().then((graph) => new Explorer(graph));

picture.addEventListener("click", async (event) => {
  const box = (await ready).boxUnder(event);
  if (box !== undefined) (await ready).zoom(box);
});
picture.addEventListener("pointermove", async (event) => (await ready).showDetails((await ready).boxUnder(event)));
picture.addEventListener("pointerleave", async () => (await ready).showDetails());
expand.addEventListener("click", async () => (await ready).zoom(0));
reset.addEventListener("click", async () => (await ready).zoom());
search.addEventListener("input", async () => (await ready).find());
window.addEventListener("scroll", followScroll);
window.addEventListener("keydown", async (event) => {
  const asksForSearch = event.key === "f" ? event.ctrlKey || event.metaKey : event.key === "/";
  if (!asksForSearch || event.target === search) return (await ready).onKey(event);
  event.preventDefault();
  search.focus({ preventScroll: true });
});
