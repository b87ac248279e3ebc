"""Finds a sheet's header, and which key each column holds."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from watchclock_shared.errors import Refusal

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
_LONGEST_HEADING = 60
_USUAL_HEADINGS = {
    "name": ("checkpoint", "check_point", "checkpoint_name", "point", "point_name", "patrol_point"),
    "area": ("location", "zone", "block", "building"),
}
_KEY_OF = {heading: key for key, headings in _USUAL_HEADINGS.items() for heading in headings}


@dataclass(frozen=True)
class Header:
    """The row that names the columns. A column that holds no key is left out."""

    row: Row
    keys: dict[int, str]  # by column

    @cached_property
    def columns(self) -> dict[str, int]:
        """The first that holds each key."""
        return {key: column for column, key in sorted(self.keys.items(), reverse=True)}

    @property
    def names_checkpoints(self) -> bool:
        return "name" in self.columns or "id" in self.columns

    @property
    def headings(self) -> dict[int, str]:
        """By column, as the file spells them."""
        return {
            column: one_line(cell)[:_LONGEST_HEADING] if isinstance(cell, str) else column_letter(column)
            for column, cell in self.row.cells.items()
        }

    def heading(self, key: str) -> str:
        """A key's heading as the file spells it, if it has that column."""
        return self.headings[self.columns[key]] if key in self.columns else key

    def with_choices(self, chosen: Mapping[int, str]) -> "Header":
        """The header with what someone has said of some columns: a key, or "" to leave one out."""
        if wrong := set(chosen.values()) - {"", *KEYS}:
            raise Refusal(f'A column cannot hold "{min(wrong)}"; choose one of: {", ".join(KEYS)}')
        guessed = {column: key for column, key in self.keys.items() if key not in chosen.values()}
        keys = guessed | {column: key for column, key in chosen.items() if column in self.row.cells}
        return Header(self.row, {column: key for column, key in keys.items() if key})

    def problems(self, rows: Sequence[Row]) -> Iterator[Problem]:
        """What is wrong with the header, given those rows below it that were split at separators."""
        for column, key in self.keys.items():
            if (first := self.columns[key]) != column:
                text = f'"{key}" is also the heading of column {column_letter(first)}; keep only one of them'
                yield Problem(self.row.number, column_letter(column), text)
        if not self.names_checkpoints:
            text = (
                'no column is headed "name" or "id"; say which has the names, or put headings above the list'
            )
            yield Problem(self.row.number, None, text)
        for row in rows:
            if stray := row.cells.keys() - self.row.cells.keys():
                yield Problem(
                    row.number,
                    column_letter(min(stray)),
                    "this cell has no heading above it. If it is the rest of a name or a list with a comma "
                    "in it, put all of that in double quotes. Otherwise give the column a heading",
                )

    def left_out(self, rows: Sequence[Row]) -> Iterator[str]:
        """Names each column that is not read, and the key that it may be a misspelling of."""
        headings = self.headings
        for column in sorted({*headings, *(each for row in rows for each in row.cells)} - self.keys.keys()):
            if column not in headings:
                yield f"column {column_letter(column)}"
                continue
            unused = [key for key in KEYS if key not in self.columns]
            close = difflib.get_close_matches(as_key(headings[column]), unused, n=1, cutoff=0.75)
            yield f'"{headings[column]}"' + (f' (did you mean "{close[0]}"?)' if close else "")


def find_header(rows: Sequence[Row]) -> Header | None:
    """The first of the top rows that names the most keys. Above it is only a title."""
    return max(map(as_header, rows[:ROWS_TO_HEADER]), key=likelihood, default=None)


def likelihood(header: Header) -> tuple[bool, int, bool]:
    """A row with only one cell may be a title."""
    return header.names_checkpoints, len(header.columns), len(header.row.cells) > 1


def as_header(row: Row) -> Header:
    headings = {column: as_key(cell) for column, cell in row.cells.items()}
    keys = {column: heading for column, heading in headings.items() if heading in KEYS}
    for column, heading in headings.items():
        if heading in _KEY_OF and _KEY_OF[heading] not in keys.values():
            keys[column] = _KEY_OF[heading]
    return Header(row, keys)


def as_key(cell: Cell) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell[:_LONGEST_HEADING].lower())) if isinstance(cell, str) else ""
