/** The list of keys and gestures. */
import { button, element } from "../widgets/dom";

const ENTRIES = [
  ["1 to 6", "Flame graph, timeline, functions, call tree, source, groups"],
  ["/", "Search by regular expression; in the call tree, Enter or N goes to the next match"],
  ["Click a frame", "Zoom to it"],
  ["Right-click, or M", "Focus, ignore or hide a function; graph its callers; show its source"],
  ["Wheel, + − or W S", "Zoom"],
  ["Drag, or A D", "Move"],
  ["Shift+wheel, Page Down", "Scroll down a chart"],
  ["Arrows, Enter", "Move between frames or rows, and act on one"],
  ["0", "Zoom out fully"],
  ["H", "In the source view, go to the hottest line"],
  ["Drag over the strips", "Choose a range of time; a click clears it. The arrows move its handles."],
  ["Click a thread", "Choose it alone. Its box, Ctrl-click or Space adds it; Shift-click adds several."],
  ["Esc", "Close a menu, clear the search, or zoom out"],
  ["Back", "Undo the last step"],
  ["?", "This help"],
];

export function helpDialog(): HTMLDialogElement {
  const rows = ENTRIES.map(([key, meaning]) => element("tr", "", element("th", "", key), element("td", "", meaning)));
  const close = button("Close", () => dialog.close());
  const dialog: HTMLDialogElement = element(
    "dialog",
    "",
    element("h2", "", "Keys and gestures"),
    element("table", "", ...rows),
    close,
  );
  dialog.ariaLabel = "Keys and gestures";
  return dialog;
}
