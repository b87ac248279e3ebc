"""A table as CSV that Excel opens right, and the columns that all the report's tables have."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from datetime import tzinfo
from functools import lru_cache, partial
from typing import Generic, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Report
from watchclock_shared.time.instants import local

Item = TypeVar("Item")
Value = str | int | float | None


class Time(NamedTuple, Generic[Item]):
    """A column of instants, in the site's time. It gets a twin with the offset, after the other columns."""

    of: Callable[[Item], int | None]


Columns = Mapping[str, Callable[[Item], Value] | Time[Item]]
"""Each column's heading, and how to get its value from the item that a row is about."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def table(
    report: Report,
    items: Iterable[Item],
    columns: Columns[Item],
    then: Columns[Item] | None = None,
    last: Columns[Item] | None = None,
) -> bytes:
    """The CSV of those items. Each row also says which report it is from, in case it is pasted elsewhere.

    People's spreadsheets refer to columns by position, so those that were added later go in `then`, which
    comes before the twins of the times, or in `last`.
    """
    zone = ZoneInfo(report.timezone)
    about: Columns[Item] = {
        "site": lambda _: report.site,
        "period_from": Time(lambda _: report.start),
        "period_to": Time(lambda _: report.end),
        "timezone": lambda _: report.timezone,
        "as_of": Time(lambda _: report.as_of),
    }
    first = {**columns, **about, **(then or {})}
    twins = {
        f"{name}_iso": _spelt(column, partial(_time_with_offset, zone=zone))
        for name, column in first.items()
        if isinstance(column, Time)
    }
    cells = {
        name: _spelt(column, partial(site_time, zone=zone)) if isinstance(column, Time) else column
        for name, column in {**first, **twins, **(last or {})}.items()
    }
    return plain_table(items, cells)


def plain_table(items: Iterable[Item], cells: Mapping[str, Callable[[Item], Value]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel")
    writer.writerow(map(_inert, cells))
    writer.writerows([_inert(value_of(item)) for value_of in cells.values()] for item in items)
    # Without the byte order mark, Excel reads the file in the computer's legacy code page.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _spelt(column: Time[Item], spell: Callable[[int], str]) -> Callable[[Item], Value]:
    spell = lru_cache(maxsize=1)(spell)  # some columns are the same in every row
    return lambda item: None if (at := column.of(item)) is None else spell(at)


def _inert(value: Value) -> Value:
    """A leading apostrophe stops a spreadsheet from running what a user typed as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def site_time(at: int, zone: tzinfo) -> str:
    """A time as Excel reads one. With a `T` or an offset, it would keep it as text."""
    return f"{local(at, zone):%Y-%m-%d %H:%M:%S}"


def _time_with_offset(at: int, zone: tzinfo) -> str:
    """A time for programs, which also tells apart the hour that comes twice when the clocks go back."""
    return local(at, zone).isoformat(timespec="seconds")


def flag(is_so: bool) -> int:
    """A number, since spreadsheets read TRUE and FALSE only in their own language."""
    return int(is_so)


def share(share: float | None) -> float | None:
    """A share to four places. Only a perfect figure reads 1."""
    if share is None:
        return None
    return 1 if share >= 1 else min(round(share, 4), 0.9999)
