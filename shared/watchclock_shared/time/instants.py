"""Instants, which are whole milliseconds since 1970, to and from dates and text."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from watchclock_shared.errors import BadValue

from .durations import HOUR, SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def instant(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def local(at: int, zone: tzinfo) -> datetime:
    return (_EPOCH + at * _MILLISECOND).astimezone(zone)


@lru_cache(maxsize=256)  # alerts that open together share their times
def rfc3339(at: int) -> str:
    precision = "milliseconds" if at % SECOND else "seconds"
    moment = _EPOCH + at * _MILLISECOND
    return moment.isoformat(timespec=precision).removesuffix("+00:00") + "Z"


def place(moment: datetime, zone: tzinfo, near: int) -> int:
    """The instant of a time, which with no offset is in `zone`.

    In a repeated hour, the one nearest `near`.
    """
    if moment.tzinfo is not None:
        return instant(moment)
    readings = (instant(moment.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    return min(readings, key=lambda reading: abs(reading - near))


def parse_time(text: str, zone: tzinfo, near: int) -> int:
    """An ISO 8601 date or time. A `+` that a query string turned into a space is put back."""
    mended = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text.strip().upper())
    try:
        moment = datetime.fromisoformat(mended)
    except ValueError:
        raise BadValue("is not a time; write it like 2026-03-09T22:00:00+08:00", text[:60]) from None
    if not 1970 <= moment.year < 3000:
        raise BadValue("is not between the years 1970 and 2999", text[:60])
    return place(moment, zone, near)


def utc_offset(at: int, zone: tzinfo) -> int:
    """How far the zone's clocks are ahead of UTC at that instant."""
    return (local(at, zone).utcoffset() or timedelta()) // timedelta(milliseconds=1)


def with_repeated_hour(allowed: int, since: int, zone: tzinfo) -> int:
    """How long something that runs at fixed times of day may be quiet: longer, if clocks go back meanwhile.

    What runs every hour or more often runs in the repeated hour too, and needs no more.
    """
    if allowed <= 2 * HOUR:
        return allowed
    return allowed + max(utc_offset(since, zone) - utc_offset(since + allowed, zone), 0)
