"""Finds a sheet's header, and which key each column holds."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .sheet import ROWS_TO_HEADER, Cell, Problem, Row, column_letter, one_line

EXPORTED = (
    "id",
    "name",
    "area",
    "rule",
    "device",
    "source",
    "kinds",
    "threshold",
    "severity",
    "duty",
    "covered_by",
    "break",
    "route",
)
SECRET = ("tag", "token")
KEYS = (*EXPORTED, *SECRET)


@dataclass(frozen=True)
class Header:
    """The row that names the columns."""

    row: Row
    columns: dict[str, int]  # by key

    @property
    def names_checkpoints(self) -> bool:
        return "name" in self.columns or "id" in self.columns

    def heading(self, key: str) -> str:
        """A key's heading as the file spells it, if it has that column."""
        return one_line(str(self.row.cells[self.columns[key]])) if key in self.columns else key

    def problems(self, rows: Sequence[Row]) -> Iterator[Problem]:
        """What is wrong with the header, given the rows below it."""
        for column, cell in self.row.cells.items():
            if text := self._wrong_heading(column, cell):
                yield Problem(self.row.number, column_letter(column), text)
        if not self.names_checkpoints:
            yield Problem(self.row.number, None, 'no column is headed "name" or "id"; add one')
        for row in rows:
            if stray := row.cells.keys() - self.row.cells.keys():
                yield Problem(
                    row.number,
                    column_letter(min(stray)),
                    "this cell has no heading above it. If it is the rest of a name or a list with a comma "
                    "in it, put all of that in double quotes. Otherwise give the column a heading",
                )

    def _wrong_heading(self, column: int, cell: Cell) -> str | None:
        key = _as_key(cell)
        if key in KEYS:
            first = self.columns[key]
            doubled = f'"{key}" is also the heading of column {column_letter(first)}; keep only one of them'
            return None if first == column else doubled
        close = difflib.get_close_matches(key, KEYS, n=1, cutoff=0.7)
        remedy = f'did you mean "{close[0]}"?' if close else f"delete it, or use one of: {', '.join(KEYS)}"
        named = f' "{one_line(cell)}"' if isinstance(cell, str) else ""
        return f"unknown column{named}; {remedy}"


def find_header(rows: Sequence[Row]) -> Header | None:
    """The first of the top rows that names the most keys. Whatever is above it is a title."""
    headers = [_as_header(row) for row in rows[:ROWS_TO_HEADER]]
    best = max(headers, key=lambda header: (header.names_checkpoints, len(header.columns)), default=None)
    return best if best and best.columns else None


def _as_header(row: Row) -> Header:
    columns: dict[str, int] = {}
    for column, cell in row.cells.items():
        if (key := _as_key(cell)) in KEYS:
            columns.setdefault(key, column)
    return Header(row, columns)


def _as_key(cell: Cell) -> str:
    return re.sub(r"[\s-]+", "_", cell.lower()) if isinstance(cell, str) else ""
