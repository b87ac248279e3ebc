"""A sheet's rows, whatever sort of file they came from, the limits on that file, and its problems."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta

from watchclock_shared.errors import Refusal

LARGEST_UNZIPPED = 10 * 2**20
MOST_ROWS = 5000
MOST_ROWS_IN_A_WORKBOOK = 30_000  # an empty row that was formatted takes as long to read as any other
MOST_COLUMNS = 100
ROWS_TO_HEADER = 20  # the header is among this many rows, not counting empty ones

MOST_LISTED = 50
_LONGEST_TEXT = 400

HIDDEN = "(hidden)"
FAILED_FORMULA = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_SHORTEST_SECRET = 8
# The joiners, U+200C and U+200D, are left alone, since some scripts need them.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2060\ufeff\ufffe\uffff]")
_FORMULA = re.compile("[=+@＝＋－＠-]")
_NUMBER_OR_DATE = re.compile(r"\d[\d.,/-]*(e\d+)?|\d+(:\d+)+", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"0|[1-9]\d{0,10}")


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
    """A sheet's rows. A CSV file is one sheet, with no name."""

    name: str
    rows: list[Row]


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows that are not empty. It stops reading as soon as there are too many."""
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
    """A column's letters, as a spreadsheet shows them: 0 is A, and 26 is AA."""
    before, last = divmod(column, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with a file.

    `column` is the heading as the file has it, or the column's letter.
    """

    row: int | None
    column: str | None
    text: str

    def __str__(self) -> str:
        place = [f"Row {self.row}" if self.row else "", f"column {self.column}" if self.column else ""]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.text]))


class Secrets:
    """Tags and tokens, to be kept out of whatever is shown, in any letter case."""

    def __init__(self, secrets: Iterable[str]) -> None:
        # By how they start, since a thousand cells may each have to be searched for a thousand tags.
        self._by_start: dict[str, list[str]] = {}
        for secret in sorted(secrets, key=len, reverse=True):
            self._by_start.setdefault(secret[:_SHORTEST_SECRET].lower(), []).append(secret)

    def hide(self, text: str) -> str:
        hidden = text
        for at in range(len(text) - _SHORTEST_SECRET + 1):
            for secret in self._by_start.get(text[at : at + _SHORTEST_SECRET].lower(), ()):
                found = text[at : at + len(secret)]
                if found.lower() == secret.lower():
                    hidden = hidden.replace(found, HIDDEN)
        return hidden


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
    """Cuts a long text in the middle, since a long value comes before the remedy."""
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"


def trimmed(text: str) -> str:
    """Text without what nobody can see in a cell: outer spaces, controls, and the sort of a space."""
    spaced = re.sub("[\xa0\u2007\u202f]", " ", _UNSEEN.sub("", text))
    return unicodedata.normalize("NFC", spaced.strip())


def one_line(text: str) -> str:
    return " ".join(trimmed(text).split())


def guarded(text: str) -> str:
    """An apostrophe stops a spreadsheet from running it as a formula, or from turning 007 into 7."""
    return f"'{text}" if _needs_guard(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded gets a second apostrophe, so that taking one off gives it back.
    bare = text.lstrip("'")
    is_altered = _NUMBER_OR_DATE.fullmatch(bare) and not _PLAIN_NUMBER.fullmatch(bare)
    return bool(_FORMULA.match(bare) or FAILED_FORMULA.fullmatch(bare) or is_altered)
