"""A sheet's rows, whatever sort of file they came from, the limits on that file, and its problems."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta

from watchclock_shared.errors import Refusal

from .cell_text import Secrets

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


MOST_LISTED = 50
_LONGEST_TEXT = 400


@dataclass(frozen=True)
class Problem:
    """`column` is the heading as the file has it, or the column's letter."""

    row: int | None
    column: str | None
    text: str

    def __str__(self) -> str:
        place = [f"Row {self.row}" if self.row else "", f"column {self.column}" if self.column else ""]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.text]))


class Problems(Refusal):
    """All that were found, so that the file can be mended in one go."""

    def __init__(self, problems: Iterable[Problem], secrets: Secrets) -> None:
        found = sorted(dict.fromkeys(problems), key=lambda problem: problem.row or 0)
        self.listed = [
            replace(problem, text=_shortened(secrets.hide(problem.text))) for problem in found[:MOST_LISTED]
        ]
        self.unlisted = len(found) - len(self.listed)
        count = "1 problem" if len(found) == 1 else f"{len(found):,} problems"
        self.headline = f"The file has {count}, so nothing was imported"
        rest = [f"And {self.unlisted:,} more."] if self.unlisted else []
        super().__init__("\n".join([f"{self.headline}.", *map(str, self.listed), *rest]))


def _shortened(text: str) -> str:
    """From the middle, since a long value comes before the remedy."""
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"
