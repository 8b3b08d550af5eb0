// Zoom, search and details for a flame graph. It reads the boxes back from the picture, which stands without it.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const MARGIN = 10;
const LABEL_INSET = 3;
const FEWEST_COLUMNS = 3;
const ROUNDING = 2e-5; // of a coordinate in the file

const frames = document.getElementById("frames");
const header = document.getElementById("header");
const picture = frames.ownerSVGElement;
const pictureWidth = picture.viewBox.baseVal.width;
const fullWidth = pictureWidth - 2 * MARGIN;
const characterWidth = Number(frames.dataset.characterWidth);
const isIcicle = frames.classList.contains("icicle");
const omittedNames = document.getElementById("omitted").textContent.split("\n").slice(0, -1);

function readBox(group) {
  const [title, rect, label] = group.children;
  const lines = title.textContent.split("\n");
  const [x, y, width] = ["x", "y", "width"].map((name) => Number(rect.getAttribute(name)));
  const name = lines[0].slice(0, lines[0].lastIndexOf(" ("));
  return { group, rect, label, lines, name, x, y, width, level: isIcicle ? y : -y };
}

const boxOfGroup = new Map(Array.from(frames.children, (group) => [group, readBox(group)]));
const boxes = [...boxOfGroup.values()].sort((a, b) => a.x - b.x || a.level - b.level);

function append(parent, namespace, tag, attributes) {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

const details = append(header, SVG, "text", { id: "details", x: MARGIN, y: 64 });
const panel = append(header, SVG, "foreignObject", { x: MARGIN, y: 24, width: fullWidth, height: 30 });
const controls = append(panel, HTML, "div", { id: "controls" });
const matched = append(controls, HTML, "output", { id: "matched" });
const reset = append(controls, HTML, "button", { id: "reset", class: "hidden" });
const search = append(controls, HTML, "input", {
  id: "search",
  type: "search",
  placeholder: "Search by pattern",
  "aria-label": "Search",
});
reset.textContent = "Reset zoom";

/** As much of `text` as fits, cut between characters. East Asian ones and emoji take two columns. */
function fit(text, columns) {
  let used = 0;
  let kept = "";
  let keptWithEllipsis = "";
  for (const character of text) {
    used += character.codePointAt(0) >= 0x2e80 ? 2 : 1;
    if (used > columns) return columns >= FEWEST_COLUMNS ? `${keptWithEllipsis}…` : "";
    kept += character;
    if (used + 1 <= columns) keptWithEllipsis = kept;
  }
  return kept;
}

function place(box, x, width) {
  box.rect.setAttribute("x", x);
  box.rect.setAttribute("width", width);
  const text = fit(box.name, (width - 2 * LABEL_INSET) / characterWidth);
  box.group.classList.toggle("labelled", text !== "");
  if (!text && !box.label) return;
  const baseline = Math.round(box.rect.getAttribute("height") / 2 + 0.35 * frames.getAttribute("font-size"));
  box.label ??= append(box.group, SVG, "text", { y: box.y + baseline });
  box.label.setAttribute("x", x + LABEL_INSET);
  box.label.textContent = text;
}

function contains(outer, inner) {
  const middle = inner.x + inner.width / 2;
  return outer.level <= inner.level && middle >= outer.x && middle <= outer.x + outer.width;
}

const everything = { x: MARGIN, width: fullWidth, level: -Infinity };

function zoom(target) {
  const scale = fullWidth / Math.max(target.width, ROUNDING);
  for (const box of boxes) {
    const isInside = contains(target, box);
    const isCaller = !isInside && contains(box, target);
    box.group.classList.toggle("hidden", !isInside && !isCaller);
    box.group.classList.toggle("caller", isCaller);
    if (isInside) place(box, MARGIN + (box.x - target.x) * scale, box.width * scale);
    else if (isCaller) place(box, MARGIN, fullWidth);
  }
  reset.classList.toggle("hidden", target === everything);
}

/** A pattern without capitals ignores case. One that is not a valid expression is taken as plain text. */
function matcherFor(pattern) {
  try {
    const expression = new RegExp(pattern, /[A-Z]/.test(pattern) ? "" : "i");
    return (name) => expression.test(name);
  } catch {
    return (name) => name.includes(pattern);
  }
}

/** The share of the width that these boxes cover, so that a match within a match counts once. */
function coveredPercent(matches) {
  const counts = (box) => !box.group.classList.contains("vanished");
  let covered = 0;
  let end = 0;
  for (const box of matches.filter(counts)) {
    covered += Math.max(0, box.x + box.width - Math.max(box.x, end));
    end = Math.max(end, box.x + box.width);
  }
  return covered && (100 * covered) / boxes[0].width;
}

function highlight() {
  const matches = search.value ? matcherFor(search.value) : () => false;
  const found = boxes.filter((box) => box.group.classList.toggle("match", box !== boxes[0] && matches(box.name)));
  frames.classList.toggle("searching", search.value !== "");
  const bound = omittedNames.some(matches) ? "at least " : "";
  matched.textContent = search.value && `Matched: ${bound}${coveredPercent(found).toFixed(2)}%`;
}

/** The figures matter more than the end of a long name. */
function showDetails(box) {
  const columns = fullWidth / 6.7;
  const figures = box ? box.lines.join(" · ").slice(box.name.length) : "";
  details.textContent = box ? fit(fit(box.name, Math.max(columns - figures.length, 30)) + figures, columns) : "";
}

/** Keeps the header in sight in a picture that is taller than the window. */
function followScroll() {
  const { top, width } = picture.getBoundingClientRect();
  header.setAttribute("transform", `translate(0 ${Math.max(0, (-top * pictureWidth) / width) || 0})`);
}

function onKey(event) {
  const asksForSearch = event.key === "f" ? event.ctrlKey || event.metaKey : event.key === "/";
  if (asksForSearch && event.target !== search) {
    event.preventDefault();
    search.focus({ preventScroll: true });
  } else if (event.key === "Escape" && search.value) {
    search.value = "";
    highlight();
  } else if (event.key === "Escape") {
    zoom(everything);
  }
}

const boxUnder = (event) => boxOfGroup.get(event.target.parentNode);
frames.addEventListener("click", (event) => zoom(boxUnder(event).width < fullWidth ? boxUnder(event) : everything));
frames.addEventListener("pointerover", (event) => showDetails(boxUnder(event)));
frames.addEventListener("pointerleave", () => showDetails(undefined));
reset.addEventListener("click", () => zoom(everything));
search.addEventListener("input", highlight);
window.addEventListener("keydown", onKey);
window.addEventListener("scroll", followScroll);

frames.classList.add("live");
search.value = new URLSearchParams(location.search).get("s") ?? "";
if (search.value) highlight();
if (!isIcicle && window === window.top) window.scrollTo(0, picture.getBoundingClientRect().height);
