"""When a route's rounds open, fall due and close."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from .duty import Duty, wall_instant
from .instants import local, utc_offset
from .spans import Span, clip

ALL_DAY = ("00:00-24:00",)
_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Timetable:
    """When a route's rounds open. With neither `every` nor `times`, each duty window has one."""

    duty: tuple[str, ...]
    holidays: tuple[date, ...]
    zone: str
    every: int | None
    times: int | None
    within: int | None
    early: int
    apart: int


class Slot(NamedTuple):
    """One round's place in the timetable. Slots sort in the order in which rounds take their visits."""

    due: int
    opens: int
    number: int  # within its duty window, from 1
    closes: int
    window: Span


def slots_from(timetable: Timetable, at: int) -> Iterator[Slot]:
    """Those that fall due at that time or later, in order. It ends only if no window will ever come."""
    duty = Duty.parse(timetable.duty, timetable.holidays)
    # A window belongs to the date on which it starts, and can last until the end of the next.
    day: date | None = local(at, ZoneInfo(timetable.zone)).date() - 2 * _ONE_DAY
    while day and (day := duty.next_date_from(day)):
        slots = _slots_on(timetable, day)
        for index in range(bisect_left(slots, at, key=lambda slot: slot.due), len(slots)):
            yield slots[index]
        day += _ONE_DAY


def wall_openings(window: Span, every: int | None) -> range:
    """When a window's rounds open by the wall clock, as offsets from midnight like the window itself."""
    start, end = window
    return range(start, end, every or end - start)


@lru_cache(maxsize=2048)
def _slots_on(timetable: Timetable, day: date) -> list[Slot]:
    duty = Duty.parse(timetable.duty, timetable.holidays)
    zone = ZoneInfo(timetable.zone)
    nearby = [day + step * _ONE_DAY for step in range(4)]
    starts = sorted(
        wall_instant(each, start, zone) for each in nearby for start, _ in _walked(duty, each, zone)
    )
    slots: list[Slot] = []
    for wall_window in _walked(duty, day, zone):
        start, end = (wall_instant(day, offset, zone) for offset in wall_window)
        if timetable.times:
            slots += _all_at_once(timetable, timetable.times, (start, end))
        else:
            # Several openings in a skipped hour are one instant, and so one round.
            openings = {
                wall_instant(day, offset, zone) for offset in wall_openings(wall_window, timetable.every)
            }
            next_window = next((each for each in starts if each >= end), end + timetable.early)
            slots += _one_by_one(
                timetable, sorted(at for at in openings if at < end), (start, end), next_window
            )
    return sorted(slots)


def _walked(duty: Duty, day: date, zone: ZoneInfo) -> Iterator[Span]:
    """The day's windows by the wall clock. One that the clock skips wholly is put off by what was skipped.

    If that would run into another window, it is left out, since the route is walked then anyway.
    """
    windows = duty.windows_on(day)
    for start, end in windows:
        jump = wall_instant(day, start, zone)
        if jump < wall_instant(day, end, zone):
            yield (start, end)
            continue
        skipped = utc_offset(jump, zone) - utc_offset(jump - 1, zone)
        if not clip(windows, start + skipped, end + skipped):
            yield (start + skipped, end + skipped)


def _all_at_once(timetable: Timetable, times: int, window: Span) -> Iterator[Slot]:
    start, end = window
    for number in range(1, times + 1):
        due = end - (times - number) * timetable.apart
        # When clocks go forward a window can be too short for them all, and nobody misses what cannot fit.
        if due > start:
            yield Slot(due=due, opens=start, number=number, closes=due, window=window)


def _one_by_one(timetable: Timetable, openings: list[int], window: Span, next_window: int) -> Iterator[Slot]:
    _, end = window
    for number, (opens, next_opens) in enumerate(
        zip(openings, [*openings[1:], next_window], strict=False), 1
    ):
        due = min(next_opens, end, opens + timetable.within if timetable.within else end)
        closes = max(due, min(next_opens - timetable.early, end))
        yield Slot(due=due, opens=opens, number=number, closes=closes, window=window)
