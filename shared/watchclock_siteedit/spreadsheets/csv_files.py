"""Reads and writes CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from watchclock_shared.errors import Refusal

from .header import find_header, likelihood
from .sheet import MOST_COLUMNS, ROWS_TO_HEADER, Row, Sheet, filled_rows, guarded, trimmed

_SEPARATORS = ",;\t|"
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_csv(content: bytes) -> Sheet:
    text = re.sub(r"\r{1,2}\n|\r", "\n", _decoded(content))
    if stated := re.match(r'"?sep=(.)"?[,; \t]*\n', text, re.IGNORECASE):
        # Excel does not show this line, so it has no row number.
        text = text[stated.end() :]
        separator = stated[1]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text, each))
    return Sheet("", filled_rows(_rows(text, separator, strict=True)))


def write_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    # A spreadsheet that splits at semicolons would otherwise find new cells, unguarded, within ours.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows(map(guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to take it for UTF-8


def _decoded(content: bytes) -> str:
    """A file's text, if it is Unicode. A few accented letters cannot show which older encoding it is in."""
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_UNICODE, threshold=10, enable_fallback=False).best()
    text = str(match or "")
    # Almost any bytes can be read as UTF-16, but they do not then give a header's plain letters.
    if "\0" in text or not re.search(r"[A-Za-z]{2}|[\r\n]", text):
        raise Refusal(
            "The file is not text in UTF-8 or UTF-16. If it is CSV, its encoding is an older one that cannot "
            'be known, and names could come out wrong; save it again as "CSV UTF-8" or as XLSX'
        )
    return text


def _fit(text: str, separator: str) -> tuple[int, ...]:
    """How good a header that separator gives."""
    top: list[Row] = []
    with suppress(Refusal):  # it is raised again if this turns out to be the separator
        top += islice(_rows(text, separator, strict=False), ROWS_TO_HEADER)
    header = find_header(top)
    if header is None:
        return ()
    return likelihood(header)[: 2 if header.columns else None]


def _rows(text: str, separator: str, strict: bool) -> Iterator[Row]:
    """The rows of a CSV text. Being strict stops a stray quote from swallowing the rows after it."""
    # Spaces after a closing quote are harmless, but the strict reader would refuse them.
    text = re.sub(rf'"[ \xa0]+(?={re.escape(separator)}|\n|\Z)', '"', text)
    records = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if not any(record):
                continue
            if any(record[MOST_COLUMNS:]):
                raise Refusal(f"Row {number} has more than {MOST_COLUMNS} columns; delete those not needed")
            texts = enumerate(map(trimmed, record[:MOST_COLUMNS]))
            if cells := {column: cell for column, cell in texts if cell}:
                yield Row(number, dict(cells))
    except csv.Error:
        raise Refusal(
            f"Row {number + 1} has a double quote that is not closed at the end of its cell, "
            "or a cell that is far too long; mend it, or save the file as XLSX"
        ) from None
