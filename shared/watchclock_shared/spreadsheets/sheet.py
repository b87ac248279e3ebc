"""A sheet's rows, whatever sort of file they came from, and the limits on that file."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from ..errors import Refusal

LARGEST_FILE = 2 * 2**20
LARGEST_UNZIPPED = 10 * 2**20
MOST_ROWS = 5000
MOST_ROWS_IN_A_WORKBOOK = 30_000  # an empty row that was formatted takes as long to read as any other
MOST_COLUMNS = 100
ROWS_TO_HEADER = 20  # the header is among this many rows, not counting empty ones


@dataclass(frozen=True)
class Unreadable:
    """A cell that has something in it, but no value that we can use."""

    why: str


Cell = str | timedelta | Unreadable


@dataclass(frozen=True)
class Row:
    """A row that is not empty. `number` is the one that a spreadsheet shows beside it."""

    number: int
    cells: dict[int, Cell]  # by column, from 0, and without the empty ones


@dataclass(frozen=True)
class Sheet:
    """A CSV file is one sheet, with no name."""

    name: str
    rows: list[Row]


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    """It stops reading as soon as there are too many."""
    filled = []
    for row in rows:
        if row.cells:
            filled.append(row)
        if len(filled) > MOST_ROWS + ROWS_TO_HEADER:
            raise too_many_rows()
    return filled


def too_many_rows() -> Refusal:
    return Refusal(f"The file has more than {MOST_ROWS:,} rows; split it, and import each part", 413)


def column_letter(column: int) -> str:
    """As a spreadsheet shows it: 0 is A, and 26 is AA."""
    before, last = divmod(column, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)
