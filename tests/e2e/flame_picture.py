"""Reads the boxes back from a flame graph."""
from dataclasses import dataclass
from xml.etree import ElementTree

from harness import cairn

SVG = "{http://www.w3.org/2000/svg}"
FULL_WIDTH = 1180


@dataclass
class Box:
    name: str
    tooltip: str
    label: str
    classes: set
    fill: str
    x: float
    y: float
    width: float


class Picture:
    def __init__(self, svg):
        self.root = ElementTree.fromstring(svg)
        self.boxes = sorted(map(self._box, self.element("frames")), key=lambda box: (box.x, -box.y))

    @staticmethod
    def _box(group):
        tooltip, rect = group.findtext(f"{SVG}title"), group.find(f"{SVG}rect")
        return Box(tooltip.split("\n")[0].rpartition(" (")[0], tooltip, group.findtext(f"{SVG}text", ""),
                   set(group.get("class").split()), rect.get("fill"),
                   *(float(rect.get(name)) for name in ("x", "y", "width")))

    def element(self, name):
        return self.root.find(f".//*[@id='{name}']")

    def __getitem__(self, name):
        box, = [box for box in self.boxes if box.name == name]
        return box

    def rows(self):
        """From the top: each row's names from the left, with their widths in percent."""
        return [[(box.name, round(100 * box.width / FULL_WIDTH, 2)) for box in self.boxes if box.y == y]
                for y in sorted({box.y for box in self.boxes})]


def flame(text, *options):
    return Picture(cairn("flame", "-", *options, input=text).stdout)
