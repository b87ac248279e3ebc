"""A table whose cells wrap, and whose header is repeated on each page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .sheet import BOTTOM, GREY, INK, LEFT, TOP, Align, Sheet
from .typeset import Line, Style

Cell = Sequence[tuple[str, Style]]
"""Paragraphs, one under the other."""

_HEADER = Style(7.5, GREY, bold=True)
_PADDING = 1.2
_GUTTER = 3.0
_TALLEST_UNSPLIT = (BOTTOM - TOP) / 2


class Column(NamedTuple):
    title: str
    width: float
    align: Align = "left"


def table(sheet: Sheet, columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> None:
    for number, row in enumerate(rows):
        cells = _wrapped(sheet, columns, row)
        # Only a row that may not fit on any page is split between two.
        needed = min(_height(cells), _TALLEST_UNSPLIT)
        if sheet.make_room(needed) or number == 0:
            _header(sheet, columns)
        while any(cells := _draw(sheet, columns, cells)):
            sheet.make_room(BOTTOM)
            _header(sheet, columns)
        sheet.rule()
    sheet.y += 2


def _header(sheet: Sheet, columns: Sequence[Column]) -> None:
    _draw(sheet, columns, _wrapped(sheet, columns, [[(column.title, _HEADER)] for column in columns]))
    sheet.rule(INK, 0.3)


def _wrapped(sheet: Sheet, columns: Sequence[Column], row: Sequence[Cell]) -> list[list[Line]]:
    return [
        [line for text, style in cell for line in sheet.typesetter.lines(text, style, column.width - _GUTTER)]
        for column, cell in zip(columns, row, strict=True)
    ]


def _height(cells: list[list[Line]]) -> float:
    return max(sum(line.style.leading for line in lines) for lines in cells) + 2 * _PADDING


def _draw(sheet: Sheet, columns: Sequence[Column], cells: list[list[Line]]) -> list[list[Line]]:
    """Draws what fits on this page, and returns the rest."""
    x, top = LEFT, sheet.y + _PADDING
    rest = []
    for column, lines in zip(columns, cells, strict=True):
        y, drawn = top, 0
        for line in lines:
            if y + line.style.leading > BOTTOM:
                break
            sheet.place(line, x, y, column.width, column.align)
            y, drawn = y + line.style.leading, drawn + 1
        rest.append(lines[drawn:])
        sheet.y = max(sheet.y, y + _PADDING)
        x += column.width
    return rest
