"""Instants and durations. Both are whole milliseconds, so sums and comparisons are exact."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
FOREVER = 2**62

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_LONGEST = 3650 * DAY
_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_PART = r"(\d{1,9}(?:\.\d{1,3})?) *(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *"


def parse_duration(text: str) -> int:
    spelled = text.strip().lower()
    if not re.fullmatch(f"(?:{_PART})+", spelled):
        raise ValueError(f'"{text}" is not a duration; write it like "90s", "10m", "1h30m" or "2d"')
    total = sum(round(float(count) * _UNITS[unit[0]]) for count, unit in re.findall(_PART, spelled))
    if total > _LONGEST:
        raise ValueError(f'"{text}" is too long; the most is 3650d')
    return total


def spell_duration(duration: int) -> str:
    """As the site file has it: `1h30m`."""
    spelled = ""
    for unit, size in _UNITS.items():
        count, duration = divmod(duration, size)
        spelled += f"{count}{unit}" if count else ""
    return spelled or "0s"


def say_duration(duration: int) -> str:
    """As a person would say it: `64 min`, `3 h 5 min`, `2 days 4 h`."""
    if duration < MINUTE:
        return f"{max(duration, 0) // SECOND} s"
    if duration < 10 * MINUTE and duration % MINUTE >= SECOND:
        return f"{duration // MINUTE} min {duration % MINUTE // SECOND} s"
    if duration < 2 * HOUR:
        return f"{duration // MINUTE} min"
    if duration < 2 * DAY:
        hours, minutes = divmod(duration // MINUTE, 60)
        return f"{hours} h {minutes} min" if minutes else f"{hours} h"
    days, hours = divmod(duration // HOUR, 24)
    return f"{days} days {hours} h" if hours else f"{days} days"


def instant(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def local(at: int, zone: tzinfo) -> datetime:
    return (_EPOCH + at * _MILLISECOND).astimezone(zone)


def rfc3339(at: int) -> str:
    precision = "milliseconds" if at % SECOND else "seconds"
    return (_EPOCH + at * _MILLISECOND).isoformat(timespec=precision)[:-6] + "Z"


def place(moment: datetime, zone: tzinfo, near: int) -> int:
    """A time with no offset is in `zone`. In the repeated hour, the reading nearest `near` wins."""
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
        raise ValueError(f'"{text[:60]}" is not a time; write it like 2026-03-09T22:00:00+08:00') from None
    if not 1970 <= moment.year < 3000:
        raise ValueError(f'"{text[:60]}" is not between the years 1970 and 2999')
    return place(moment, zone, near)


def say_time(at: int, zone: tzinfo, now: int) -> str:
    """`22:05` on the same day as `now`, else `Mon 9 Mar 22:05`, with the year if it is far off."""
    moment, today = local(at, zone), local(now, zone)
    if moment.date() == today.date():
        return f"{moment:%H:%M}"
    year = "" if abs(now - at) < 180 * DAY else f" {moment.year}"
    return f"{moment:%a} {moment.day} {moment:%b}{year} {moment:%H:%M}"
