"""Times and durations as a person would say them."""

from datetime import date, tzinfo

from ..time.durations import DAY, HOUR, MINUTE, SECOND
from ..time.instants import local
from .english import DateParts, Unit
from .language import language, say

_NIGHT = 12 * HOUR


def say_duration(duration: int) -> str:
    """For example `64 min`, `3 h 5 min` or `2 days 4 h`."""
    if duration < MINUTE:
        return say_length(max(duration, 0) // SECOND, "second")
    if duration < 10 * MINUTE:
        return _in_two_units(divmod(duration // SECOND, 60), "minute", "second")
    if duration < 2 * HOUR:
        return say_length(duration // MINUTE, "minute")
    if duration < 2 * DAY:
        return _in_two_units(divmod(duration // MINUTE, 60), "hour", "minute")
    return _in_two_units(divmod(duration // HOUR, 24), "day", "hour")


def say_length(count: int, unit: Unit) -> str:
    return language().length_of_time(count, unit)


def _in_two_units(counts: tuple[int, int], large: Unit, small: Unit) -> str:
    whole, rest = counts
    return f"{say_length(whole, large)} {say_length(rest, small)}" if rest else say_length(whole, large)


def say_time(at: int, zone: tzinfo, now: int, seconds: bool = False) -> str:
    """`22:05` on the same day as `now`, else `Mon 9 Mar 22:05`, with the year if it is far off."""
    if _same_day(at, now, zone):
        return say_clock(at, zone, seconds)
    return say_stamp(at, zone, seconds, "MMMEd" if abs(now - at) < 180 * DAY else "yMMMEd")


def say_stamp(at: int, zone: tzinfo, seconds: bool = False, parts: DateParts = "yMMMEd") -> str:
    """`Mon 9 Mar 2026 22:05`, for what may be read long afterwards."""
    return f"{say_date(local(at, zone), parts)} {say_clock(at, zone, seconds)}"


def say_date(day: date, parts: DateParts = "yMMMEd") -> str:
    return language().date(day, parts)


def say_range(start: str, end: str) -> str:
    return say("{start} to {end}", start=start, end=end)


def say_clock(at: int, zone: tzinfo, seconds: bool = False) -> str:
    """`22:05`, or `22:05 BST` on a night when the clocks change.

    Only the zone's name tells the two readings of a repeated hour apart. The rest of that night has it
    too, since "00:10 to 03:10" would otherwise seem to contradict the 4 hours that are given beside it.
    """
    moment = local(at, zone)
    clock = f"{moment:%H:%M:%S}" if seconds else f"{moment:%H:%M}"
    if not clocks_change_near(at, zone):
        return clock
    name = f"{moment:%Z}"
    # Many zones have only a number for a name, such as "-03".
    return f"{clock} {name}" if name.isalpha() else f"{clock} UTC{name}"


def clocks_change_near(at: int, zone: tzinfo) -> bool:
    return local(at - _NIGHT, zone).utcoffset() != local(at + _NIGHT, zone).utcoffset()


def say_when(at: int, zone: tzinfo, now: int) -> str:
    """`at 22:05`, or `on Mon 9 Mar 22:05`."""
    time = say_time(at, zone, now)
    if _same_day(at, now, zone):
        return say("at {time}", time=time)
    return say("on {date_and_time}", date_and_time=time)


def _same_day(one: int, other: int, zone: tzinfo) -> bool:
    return local(one, zone).date() == local(other, zone).date()
