"""Duty hours: weekly windows of local time, such as `mon-fri 22:00-06:00`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

from watchclock_shared.errors import BadValue

from .durations import DAY, FOREVER, HOUR, MINUTE
from .instants import instant, local
from .spans import Span, clip, merge, subtract

WEEK = 7 * DAY
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOLIDAY = len(_DAYS)  # it is numbered like an eighth day
_TIME = r"(\d{1,2})[:.](\d\d)"


def time_of_day(text: str) -> int:
    found = re.fullmatch(_TIME, text.strip())
    if found:
        hours, minutes = map(int, found.groups())
        since_midnight = hours * HOUR + minutes * MINUTE
        if minutes <= 59 and since_midnight <= DAY:
            return since_midnight
    raise BadValue('is not a time of day; write it like "22:00"', text)


def _day(word: str) -> int:
    for number, name in enumerate(_DAYS):
        if len(word) >= 3 and name.startswith(word):
            return number
    raise BadValue("is not a day; use mon, tue, wed, thu, fri, sat, sun or holiday", word)


def _days(text: str) -> list[int]:
    days: list[int] = []
    for part in text.replace(",", " ").split():
        if part in ("holiday", "holidays"):
            days.append(_HOLIDAY)
            continue
        first, _, last = part.partition("-")
        start = _day(first)
        count = (_day(last or first) - start) % 7 + 1  # a range may wrap, as fri-mon does
        days += [(start + step) % 7 for step in range(count)]
    return days or list(range(7))


def _windows_of(line: str) -> list[tuple[int, Span]]:
    """Each day that it names, with the window as wall-clock offsets from that day's midnight."""
    tidy = re.sub(r"\s*[-–]\s*", "-", line.strip().lower())
    found = re.fullmatch(r"([a-z, -]*?) *([\d:.]+)-([\d:.]+)", tidy)
    if not found:
        raise BadValue('is not a duty window; write it like "mon-fri 22:00-06:00"', line)
    days, start_text, end_text = found.groups()
    start = time_of_day(start_text)
    end = time_of_day(end_text)
    while end <= start:
        end += DAY
    return [(day, (start, end)) for day in _days(days)]


@dataclass(frozen=True)
class Duty:
    """The hours in which something is watched, as the site file's lines. With none, duty never ends.

    On a holiday, lines that name `holiday` take the place of all others. A window belongs to the date on
    which it starts.
    """

    lines: tuple[str, ...] = ()
    holidays: tuple[date, ...] = ()

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(lines: tuple[str, ...], holidays: tuple[date, ...] = ()) -> "Duty":
        """Reads duty hours.

        It keeps the holidays only if it names them, so that editing them changes no other.
        """
        days = [day for line in lines for day, _ in _windows_of(line)]
        return Duty(lines, holidays if _HOLIDAY in days else ())

    @property
    def as_text(self) -> tuple[str, ...]:
        """Each window as people are shown it."""
        return self.lines

    @cached_property
    def _by_day(self) -> list[list[Span]]:
        named = [each for line in self.lines for each in _windows_of(line)]
        return [sorted(window for day, window in named if day == number) for number in range(_HOLIDAY + 1)]

    @cached_property
    def weekly(self) -> list[Span]:
        """Windows as wall-clock offsets from Monday 00:00."""
        days = enumerate(self._by_day[:_HOLIDAY])
        return [(day * DAY + start, day * DAY + end) for day, windows in days for start, end in windows]

    @property
    def on_holidays(self) -> list[Span]:
        """Windows as wall-clock offsets from midnight."""
        return self._by_day[_HOLIDAY]

    @cached_property
    def longest(self) -> int:
        """The longest unbroken window, by the wall clock."""
        # Over three weeks, so that a window which runs from Sunday into Monday is seen whole.
        joined = merge(_repeated(self.weekly, weeks=range(3)))
        longest = max((end - start for start, end in [*joined, *merge(self.on_holidays)]), default=FOREVER)
        return longest if longest < WEEK else FOREVER

    @property
    def always(self) -> bool:
        return self.longest == FOREVER and not (self.on_holidays or self.holidays)

    def windows_on(self, day: date) -> list[Span]:
        """Those that start on that date, as wall-clock offsets from its midnight. They are not merged."""
        return self._by_day[_HOLIDAY if day in self.holidays else day.weekday()]

    def next_date_from(self, day: date) -> date | None:
        """That date or the first after it on which a window starts, if one ever does."""
        soon = (day + timedelta(days=step) for step in range(7))
        later_holidays = (each for each in self.holidays if each > day)
        return next(filter(self.windows_on, soon), None) or min(later_holidays, default=None)

    def window_from(self, at: int, zone: ZoneInfo) -> Span:
        """The whole window that holds `at`, or else the next one."""
        if self.always:
            return (-FOREVER, FOREVER)
        windows = _around(self, zone, at // WEEK)
        return next(((start, end) for start, end in windows if end > at), (FOREVER, FOREVER))

    def within(self, span: Span, zone: ZoneInfo) -> Iterator[Span]:
        """The parts of that span that are on duty."""
        at, end = span
        while at < end:
            opens, closes = self.window_from(at, zone)
            if opens < end:
                yield max(opens, at), min(closes, end)
            at = closes

    def holds(self, at: int, zone: ZoneInfo) -> bool:
        start, _ = self.window_from(at, zone)
        return start <= at


def wall_instant(day: date, offset: int, zone: ZoneInfo) -> int:
    """The instant of a local time: its first reading if repeated, or the end of a jump that skips it."""
    # Adding to an aware datetime moves the wall clock, which is right across a clock change.
    moment = datetime.combine(day, time(), zone) + timedelta(milliseconds=offset)
    first = instant(moment)
    second = instant(moment.replace(fold=1))
    if first <= second:
        return first
    # It was skipped. Read by the new offset it lies before the jump, and by the old one after it.
    new_offset = local(first, zone).utcoffset()
    around = range(second, first + 1)
    return around[bisect_left(around, True, key=lambda at: local(at, zone).utcoffset() == new_offset)]


def _repeated(weekly: list[Span], weeks: range) -> list[Span]:
    return [(start + week * WEEK, end + week * WEEK) for start, end in weekly for week in weeks]


@lru_cache(maxsize=512)
def _around(duty: Duty, zone: ZoneInfo, week: int) -> list[Span]:
    """Windows as instants, from well before a week until well after it, and around every holiday."""
    today = local(week * WEEK, zone).date()

    def at(day: date, offset: int) -> int:
        return wall_instant(day, offset, zone)

    def windows(middle: date, steps: range) -> list[Span]:
        days = (middle + timedelta(days=step) for step in steps)
        found = [(at(day, start), at(day, end)) for day in days for start, end in duty.windows_on(day)]
        return [(start, end) for start, end in found if start < end]  # one can lie inside a skipped hour

    usual = [(-FOREVER, FOREVER)] if duty.longest == FOREVER else windows(today, range(-21, 35))
    # A holiday changes its own date, and through a night's window the next one too.
    changed = {day: (at(day, 0), at(day, 2 * DAY)) for day in duty.holidays}
    instead = [each for day, span in changed.items() for each in clip(windows(day, range(-1, 2)), *span)]
    return merge([*subtract(merge(usual), changed.values()), *instead])
