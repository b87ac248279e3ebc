"""Times and durations as a person would say them."""

from datetime import date, tzinfo

from ..time.durations import DAY, HOUR, MINUTE, SECOND
from ..time.instants import local

_NIGHT = 12 * HOUR


def say_duration(duration: int) -> str:
    """For example `64 min`, `3 h 5 min` or `2 days 4 h`."""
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


def say_time(at: int, zone: tzinfo, now: int, seconds: bool = False) -> str:
    """`22:05` on the same day as `now`, else `Mon 9 Mar 22:05`, with the year if it is far off."""
    clock = say_clock(at, zone, seconds)
    if _same_day(at, now, zone):
        return clock
    moment = local(at, zone)
    year = "" if abs(now - at) < 180 * DAY else f" {moment.year}"
    return f"{moment:%a} {moment.day} {moment:%b}{year} {clock}"


def say_stamp(at: int, zone: tzinfo, seconds: bool = False) -> str:
    """`Mon 9 Mar 2026 22:05`, for what may be read long afterwards."""
    return f"{say_date(local(at, zone))} {say_clock(at, zone, seconds)}"


def say_date(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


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
    preposition = "at" if _same_day(at, now, zone) else "on"
    return f"{preposition} {say_time(at, zone, now)}"


def _same_day(one: int, other: int, zone: tzinfo) -> bool:
    return local(one, zone).date() == local(other, zone).date()
