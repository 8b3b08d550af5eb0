/** The list of keys and gestures. */
import { button, element } from "./dom";

const ENTRIES = [
  ["1 to 5", "Flame graph, timeline, functions, call tree, source"],
  ["/", "Search by regular expression"],
  ["Click a frame", "Zoom to it"],
  ["Right-click", "Focus, ignore or hide a function; fold recursion; hide inlined frames"],
  ["Wheel, + − or W S", "Zoom"],
  ["Drag, or A D", "Move"],
  ["Shift+wheel", "Scroll down a chart"],
  ["Arrow keys", "Go to the caller, the costliest callee, or a neighbour"],
  ["0", "Zoom out fully"],
  ["Drag over the strips", "Choose a range of time; a click clears it"],
  ["Click a thread", "Choose it alone; Ctrl-click adds or removes it"],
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
  return dialog;
}
