"""A table as CSV that Excel opens right, and the columns that all the report's tables have."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from datetime import tzinfo
from typing import TypeVar
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Report
from watchclock_shared.time.instants import local

Item = TypeVar("Item")
Value = str | int | float | None
Columns = Mapping[str, Callable[[Item], Value]]
"""Each column's heading, and how to get its value from the item that a row is about."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def table(columns: Columns[Item], items: Iterable[Item]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel")
    writer.writerow(map(_inert, columns))
    for item in items:
        writer.writerow(_inert(value_of(item)) for value_of in columns.values())
    # Without the byte order mark, Excel reads the file in the computer's legacy code page.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def about(report: Report) -> Columns[object]:
    """The same in every row, so that rows pasted together from several reports can be told apart."""
    zone = ZoneInfo(report.timezone)
    period_from = site_time(report.start, zone)
    period_to = site_time(report.end, zone)
    as_of = site_time(report.as_of, zone)
    return {
        "site": lambda _: report.site,
        "period_from": lambda _: period_from,
        "period_to": lambda _: period_to,
        "timezone": lambda _: report.timezone,
        "as_of": lambda _: as_of,
    }


def about_with_offsets(report: Report) -> Columns[object]:
    zone = ZoneInfo(report.timezone)
    period_from = time_with_offset(report.start, zone)
    period_to = time_with_offset(report.end, zone)
    as_of = time_with_offset(report.as_of, zone)
    return {
        "period_from_iso": lambda _: period_from,
        "period_to_iso": lambda _: period_to,
        "as_of_iso": lambda _: as_of,
    }


def _inert(value: Value) -> Value:
    """A leading apostrophe stops a spreadsheet from running what a user typed as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def site_time(at: int, zone: tzinfo) -> str:
    """With a `T` or an offset, Excel would keep it as text."""
    return f"{local(at, zone):%Y-%m-%d %H:%M:%S}"


def time_with_offset(at: int, zone: tzinfo) -> str:
    """Each time has this twin, for programs, and for the hour that comes twice when the clocks go back."""
    return local(at, zone).isoformat(timespec="seconds")


def flag(is_so: bool) -> int:
    """A number, since spreadsheets read TRUE and FALSE only in their own language."""
    return int(is_so)


def share(share: float | None) -> float | None:
    """Only a perfect figure reads 1."""
    if share is None:
        return None
    return 1 if share >= 1 else min(round(share, 4), 0.9999)
