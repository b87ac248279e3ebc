"""Pages as lists of marks, laid out from the top down. Lengths are in millimetres."""

from typing import Literal, NamedTuple

from .typeset import Colour, Line, Style, Typesetter

PAGE_WIDTH, PAGE_HEIGHT = 210.0, 297.0
LEFT, TOP, WIDTH, BOTTOM = 16.0, 16.0, 178.0, 277.0

INK: Colour = (28, 32, 38)
GREY: Colour = (92, 99, 110)
HAIRLINE: Colour = (208, 212, 218)
TINT: Colour = (244, 245, 247)
WHITE: Colour = (255, 255, 255)
RED: Colour = (179, 27, 27)

HEADING = Style(12.5, INK, bold=True)
BODY = Style(8.5, INK)
STRONG = Style(8.5, INK, bold=True)
ALARM = Style(8.5, RED, bold=True)
FAINT = Style(8.5, GREY)
SMALL = Style(7.5, GREY)

Align = Literal["left", "centre", "right"]
_SLACK_BEFORE: dict[Align, float] = {"left": 0, "centre": 0.5, "right": 1}


class Text(NamedTuple):
    x: float
    baseline: float
    line: Line


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: Colour


class Stroke(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    colour: Colour
    weight: float


class Bookmark(NamedTuple):
    y: float
    title: str


Mark = Text | Box | Stroke | Bookmark


class Sheet:
    """Marks go on `page`, and `y` is how far down it is filled."""

    def __init__(self, typesetter: Typesetter) -> None:
        self.typesetter = typesetter
        self.page: list[Mark] = []
        self.pages = [self.page]
        self.y = TOP

    def fits(self, height: float) -> bool:
        return self.y + height <= BOTTOM

    def make_room(self, height: float) -> bool:
        """Starts a new page if this one has less left, and says whether it did."""
        if self.fits(height):
            return False
        self.page = []
        self.pages.append(self.page)
        self.y = TOP
        return True

    def place(self, line: Line, x: float, y: float, width: float, align: Align = "left") -> None:
        """`y` is the top of the line."""
        x += (width - line.width) * _SLACK_BEFORE[align]
        self.page.append(Text(x, y + line.style.em * 1.07, line))

    def write(
        self, text: str, style: Style, x: float, y: float, width: float, align: Align = "left"
    ) -> float:
        """Text at a fixed place. Returns where it ends."""
        for line in self.typesetter.lines(text, style, width):
            self.place(line, x, y, width, align)
            y += style.leading
        return y

    def paragraph(self, text: str, style: Style = BODY, after: float = 2) -> None:
        for line in self.typesetter.lines(text, style, WIDTH):
            self.make_room(style.leading)
            self.place(line, LEFT, self.y, WIDTH)
            self.y += style.leading
        self.y += after

    def heading(self, title: str, keep: float = 45) -> None:
        """`keep` is how much of the section, with its heading, must fit on the same page."""
        if not self.make_room(keep):
            self.y += 7
        self.page.append(Bookmark(self.y, title))
        self.paragraph(title, HEADING, after=1)

    def rule(self, colour: Colour = HAIRLINE, weight: float = 0.15) -> None:
        self.page.append(Stroke(LEFT, self.y, LEFT + WIDTH, self.y, colour, weight))

    def hatch(self, box: Box, colour: Colour, pitch: float, rising: bool) -> None:
        self.page.append(box)
        near, far = (box.y, 1) if rising else (box.y + box.height, -1)
        for step in range(1, int((box.width + box.height) / pitch) + 1):
            reach = step * pitch
            x1, x2 = max(0, reach - box.height), min(reach, box.width)
            y1, y2 = near + far * (reach - x1), near + far * (reach - x2)
            self.page.append(Stroke(box.x + x1, y1, box.x + x2, y2, colour, 0.18))
