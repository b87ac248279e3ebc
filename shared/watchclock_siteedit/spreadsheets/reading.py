"""Turns a file into its sheets, and a sheet into the rows that are about checkpoints."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from watchclock_shared.errors import Refusal
from watchclock_shared.vocabulary import fold

from . import LARGEST_FILE
from .csv_files import read_csv
from .header import Header, as_header, find_header
from .sheet import (
    FAILED_FORMULA,
    MOST_ROWS,
    ROWS_TO_HEADER,
    Cell,
    Row,
    Sheet,
    Unreadable,
    column_letter,
    one_line,
    too_many_rows,
    unguarded,
)
from .xlsx_process import read_xlsx_apart

_TOTAL = re.compile(r"(sub ?|grand )?total\b(:|\D*\d|$)", re.IGNORECASE)
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Listing:
    """A sheet that lists checkpoints: its header, and the rows below that."""

    sheet: str
    header: Header
    all_rows: list[Row]
    unwanted: frozenset[int] = frozenset()  # the numbers of rows that someone has said to leave out

    @cached_property
    def rows(self) -> list[Row]:
        header = self.header.row
        # Lists that were pasted together repeat their header.
        return [row for row in self.all_rows if row.number > header.number and row.cells != header.cells]

    @property
    def top_rows(self) -> list[Row]:
        """Those that could be the header."""
        return self.all_rows[:ROWS_TO_HEADER]

    def with_header_in(self, number: int | None) -> "Listing":
        """The listing under the row that someone has said is its header. 0 says that it has none."""
        if number is None:
            return self
        if number == 0:
            columns = sorted({column for row in self.all_rows for column in row.cells})
            letters = Row(0, {column: f"Column {column_letter(column)}" for column in columns})
            return replace(self, header=Header(letters, {columns[0]: "name"} if len(columns) == 1 else {}))
        for row in self.top_rows:
            if row.number == number:
                return replace(self, header=as_header(row))
        raise Refusal(f"Row {number} cannot be the header, since it is empty or too far down")

    def cells(self, row: Row) -> dict[str, Cell]:
        """A row's cells by key, without the empty ones. A row that is about no checkpoint has none."""
        if len(row.cells) == 1 and _TOTAL.match(say_row(row)):
            return {}
        columns = self.header.columns.items()
        return {key: _as_meant(row.cells[column]) for key, column in columns if column in row.cells}

    def with_columns(self, chosen: Mapping[int, str]) -> "Listing":
        return replace(self, header=self.header.with_choices(chosen))


def say_row(row: Row) -> str:
    """Its text, in one line."""
    return one_line(" ".join(cell for cell in row.cells.values() if isinstance(cell, str)))


def read_listings(content: bytes) -> list[Listing]:
    """A file's listings of checkpoints, of which there is at least one.

    The sort of file is told by its content, since a name may be wrong or absent.
    """
    listings = [listing for listing in map(_as_listing, _sheets(content)) if listing]
    if not listings:
        raise Refusal("The file is empty")
    # Another sheet, such as one of notes, may happen to have a word of ours in it.
    usable = [listing for listing in listings if listing.rows and listing.header.names_checkpoints]
    return usable or [listing for listing in listings if listing.rows] or listings[:1]


def choose_listing(listings: Sequence[Listing], sheet: str | None) -> Listing:
    chosen = [listing for listing in listings if not sheet or fold(listing.sheet) == fold(sheet)]
    if len(chosen) == 1:
        return chosen[0]
    names = ", ".join(f'"{listing.sheet}"' for listing in listings if listing.sheet)
    if chosen:
        raise Refusal(f"Several sheets list checkpoints ({names}); choose one", field="sheet")
    others = f"; choose one of {names}" if names else ""
    raise Refusal(f"The file has no sheet of that name with checkpoints in it{others}", field="sheet")


def _sheets(content: bytes) -> list[Sheet]:
    if len(content) > LARGEST_FILE:
        raise Refusal(f"The file is over {LARGEST_FILE >> 20} MB; copy the list alone into a new one", 413)
    if not content.strip():
        raise Refusal("The file is empty")
    if content.startswith(_OLD_OFFICE):
        raise Refusal(
            "This is an old Excel file (.xls), or one with a password, and neither can be read; "
            "save it as XLSX or CSV, with no password"
        )
    return read_xlsx_apart(content) if content.startswith(_ZIP) else [read_csv(content)]


def _as_meant(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    if FAILED_FORMULA.fullmatch(cell):
        return Unreadable(f"its formula has failed, and shows {cell}; mend it, or type the value")
    return unguarded(cell)


def _as_listing(sheet: Sheet) -> Listing | None:
    header = find_header(sheet.rows)
    if header is None:
        return None
    listing = Listing(sheet.name, header, sheet.rows)
    if len(listing.rows) > MOST_ROWS:
        raise too_many_rows()
    return listing
