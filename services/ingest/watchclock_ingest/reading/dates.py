"""Reads a device's time, in any spelling that can mean only one instant."""

import re
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from watchclock_shared.time.instants import instant, place

from .fields import text
from .model import Request

_END = instant(datetime(3000, 1, 1, tzinfo=UTC))
_LONGEST = 80
_ONE_DEFAULT = datetime.fromisoformat("2000-01-01T00:00")
_OTHER_DEFAULT = datetime.fromisoformat("2004-03-02T01:00")
_SMALLEST_EPOCH = 10**8  # below this it is an uptime, a bare date, or a zero that means "not set"
_NUMBER = re.compile(r"(\d+)(?:\.(\d+))?", re.ASCII)
_CALENDAR_DIGITS = re.compile(r"(?:19|20)\d{10}(?:\d\d)?", re.ASCII)
# A query turns the + into a space, and Hikvision leaves it out.
_UNSIGNED_OFFSET = re.compile(
    r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?: |(?=\d\d:))(\d\d:?\d\d)", re.ASCII
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?", re.ASCII)
# dateutil reads GMT+8 as POSIX does, eight hours west. JavaScript adds the zone's name in brackets.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-])|\(.*\)$")
# RFC 9557, as Java and JavaScript write it: the zone's name, then any tags such as [u-ca=iso8601].
_SUFFIXES = re.compile(r"([^\[]+)(?:\[!?([\w/+:-]{1,64})\])?(?:\[!?[\w-]+=[\w-]+\])*", re.ASCII)


def time_in(value: object, request: Request) -> int | None:
    """The instant that a value spells. None if it is absent, odd, ambiguous, or not in 1970 to 2999."""
    spelled = text(value)
    zone_name = None
    if spelled.endswith("]") and (suffixed := _SUFFIXES.fullmatch(spelled)):
        spelled, zone_name = suffixed.groups()
    spelled = spelled.strip().upper()
    if not spelled or len(spelled) > _LONGEST:
        return None
    try:
        if (number := _NUMBER.fullmatch(spelled)) and not _CALENDAR_DIGITS.fullmatch(spelled):
            at = _epoch(int(number[1]), number[2] or "")
        else:
            moment = _moment(spelled)
            # An offset fixes the instant, so the zone's name matters only where there is none.
            zone = _zone_named(zone_name) if zone_name and not moment.tzinfo else request.zone
            at = place(moment, zone, request.arrival)
    except (ValueError, ArithmeticError):
        return None
    return at if 0 <= at < _END else None


def _zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError, TypeError):  # the last two for a name that is a folder or a module
        raise ValueError("no such zone") from None


def _epoch(whole: int, fraction: str) -> int:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by size."""
    if whole < _SMALLEST_EPOCH:
        raise ValueError("too small for a time")
    if whole < 10**11:
        return whole * 1000 + int(fraction[:3].ljust(3, "0"))
    if whole < 10**14:
        return whole
    if whole < 10**17:
        return whole // 1000
    return whole // 1_000_000


def _moment(spelled: str) -> datetime:
    if _ISO.fullmatch(spelled):
        return datetime.fromisoformat(spelled)
    if unsigned := _UNSIGNED_OFFSET.fullmatch(spelled):
        return datetime.fromisoformat(f"{unsigned[1]}+{unsigned[2]}")
    from dateutil.parser import parse

    # Read twice, with opposite guesses and different defaults: they agree only if nothing was guessed.
    plain = _ZONE_WORDS.sub("", spelled)
    year_leads = plain[:4].isdigit()
    one = parse(plain, default=_ONE_DEFAULT, tzinfos=_offset)
    other = parse(plain, default=_OTHER_DEFAULT, tzinfos=_offset, dayfirst=not year_leads, yearfirst=True)
    if one != other:
        raise ValueError("ambiguous or incomplete")
    return one


def _offset(name: str | None, seconds: int | None) -> timezone | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name:
        raise ValueError("an abbreviation such as CST names several zones")
    return None
