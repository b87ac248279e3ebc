"""Reads and writes Excel's workbooks."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

from watchclock_shared.errors import Refusal

from . import LARGEST_FILE
from .number_formats import shown_number, shown_text
from .sheet import (
    LARGEST_UNZIPPED,
    MOST_COLUMNS,
    MOST_ROWS_IN_A_WORKBOOK,
    Cell,
    Row,
    Sheet,
    Unreadable,
    filled_rows,
    guarded,
    trimmed,
)

_ROWS_IN_EXCEL = 2**20
_ROW = re.compile(rb"<(?:\w{1,20}:)?row[\s/>]")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")
_NOT_WORKED_OUT = Unreadable("its formula was never worked out; open the file in a spreadsheet, and save it")
_A_DATE = Unreadable("the spreadsheet has made a date of it; format the column as Text, and type it again")


def read_xlsx(content: bytes) -> list[Sheet]:
    """The sheets that are not hidden."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_archive(archive)
            return list(_sheets(_in_usual_namespaces(archive), archive))
    except Refusal:
        raise
    except MemoryError:
        raise too_much() from None
    except Exception:  # openpyxl raises whatever a damaged part happens to lead to
        raise Refusal("The file is damaged, or is not an XLSX workbook; save it again as XLSX") from None


def too_much() -> Refusal:
    return Refusal("The workbook holds far more than a list would; copy the list into a new one", 413)


def write_xlsx(rows: Sequence[Sequence[str]]) -> bytes:
    import openpyxl
    from openpyxl.styles import Font

    book: Any = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Checkpoints"
    sheet.freeze_panes = "A2"
    for column, texts in enumerate(zip(*rows, strict=True), 1):
        heading = sheet.cell(1, column)
        heading.font = Font(bold=True)
        dimensions = sheet.column_dimensions[heading.column_letter]
        dimensions.width = min(max(*map(len, texts), 10), 40) + 2
        dimensions.number_format = "@"  # what is typed there later stays text too
        for number, text in enumerate(texts, 1):
            if text:
                # The cell's type is guard enough, unless an import would take the text for something else.
                cell = sheet.cell(number, column, guarded(text) if text.startswith(("'", "#")) else text)
                cell.data_type = "s"
                cell.number_format = "@"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _check_archive(archive: zipfile.ZipFile) -> None:
    # zipfile reads no more of a part than the size that is stated for it.
    if sum(part.file_size for part in archive.infolist()) > LARGEST_UNZIPPED:
        limit = f"{LARGEST_UNZIPPED >> 20} MB"
        raise Refusal(f"The workbook is over {limit} once unzipped; copy the list into a new one", 413)
    if "content.xml" in archive.namelist():
        raise Refusal("This is an OpenDocument file (.ods), which cannot be read; save it as XLSX or CSV")
    sheets = [archive.read(part) for part in archive.infolist() if "worksheets/" in part.filename]
    if sum(len(_ROW.findall(sheet)) for sheet in sheets) > MOST_ROWS_IN_A_WORKBOOK:
        raise Refusal(
            f"The workbook has more than {MOST_ROWS_IN_A_WORKBOOK:,} rows, counting empty ones that were "
            "formatted; copy the list into a new one, or save it as CSV",
            413,
        )


def _in_usual_namespaces(archive: zipfile.ZipFile) -> bytes:
    """The workbook as openpyxl can read it, even if it was saved as Strict Open XML."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as usual:
        for name in dict.fromkeys(archive.namelist()):
            usual.writestr(
                name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
            )
    return content.getvalue()


def _sheets(content: bytes, archive: zipfile.ZipFile) -> Iterator[Sheet]:
    import openpyxl

    # openpyxl gives either a formula or its last value, and only both together show that one has no value.
    values: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    formulas: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    for sheet, as_typed in zip(values.worksheets, formulas.worksheets, strict=True):
        if sheet.sheet_state == "visible":
            rows = filled_rows(_rows(sheet, as_typed))
            _fill_merged(rows, archive.read(sheet._worksheet_path))
            yield Sheet(sheet.title, rows)


def _rows(sheet: Any, as_typed: Any) -> Iterator[Row]:
    previous = None
    characters = 0
    for number, (cells, typed) in enumerate(zip(_all_of(sheet), _all_of(as_typed), strict=True), 1):
        if cells is previous:
            continue  # openpyxl hands out one and the same row for all that the file leaves out
        previous = cells
        # A text is stored once, however many cells repeat it.
        characters += sum(len(cell.value) for cell in cells if isinstance(cell.value, str))
        if characters > LARGEST_FILE:
            raise too_much()
        found = {
            column: _cell(cell, typed[column].data_type == "f")
            for column, cell in enumerate(cells)
            if typed[column].value is not None
        }
        yield Row(number, {column: cell for column, cell in found.items() if cell != ""})


def _all_of(sheet: Any) -> Iterable[Any]:
    sheet.reset_dimensions()  # some programs state a sheet's size wrongly
    return islice(sheet.iter_rows(max_col=MOST_COLUMNS), _ROWS_IN_EXCEL)


def _cell(cell: Any, is_formula: bool) -> Cell:
    value = cell.value
    match value:
        case None:
            return _NOT_WORKED_OUT if is_formula and cell.data_type == "n" else ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _trimmed(shown_number(value, cell.number_format))
        case timedelta():
            return value
        case time():
            return _since_midnight(value)
        case datetime() if value.year == 1900:
            # Excel keeps 25:00 as 01:00 on its first day.
            return value.date() - date(1899, 12, 31) + _since_midnight(value.time())
        case date():
            return _A_DATE
    text = str(value).replace("_x000D_", "")  # which is how Excel writes a carriage return
    return _trimmed(shown_text(text, cell.number_format))


def _trimmed(cell: str | Unreadable) -> Cell:
    return trimmed(cell) if isinstance(cell, str) else cell


def _since_midnight(at: time) -> timedelta:
    return timedelta(hours=at.hour, minutes=at.minute, seconds=at.second, microseconds=at.microsecond)


def _fill_merged(rows: list[Row], sheet_xml: bytes) -> None:
    """An area that is merged down over ten rows is that of all ten, though only the first one holds it."""
    from openpyxl.utils import column_index_from_string

    positions = {row.number: position for position, row in enumerate(rows)}
    for letters, first, last in _MERGED_DOWN.findall(sheet_xml):
        column = column_index_from_string(letters.decode()) - 1
        top = positions.get(int(first))
        if top is None or column not in rows[top].cells:
            continue
        for row in islice(rows, top + 1, None):
            if row.number > int(last) or column in row.cells:
                break
            row.cells[column] = rows[top].cells[column]
