"""Shifts, days, weeks and months by a zone's wall clock. Each function gives the one that holds `at`."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from .duty import wall_instant
from .instants import local
from .spans import Span


def shift_at(at: int, starts: Iterable[int], zone: ZoneInfo) -> Span:
    """The shift that holds `at`. `starts` are times of day, as in `[site] shifts`."""
    today = local(at, zone).date()
    days_around = [today + timedelta(days=offset) for offset in range(-2, 3)]
    boundaries = sorted({wall_instant(day, start, zone) for start in starts for day in days_around})
    return next((start, end) for start, end in pairwise(boundaries) if start <= at < end)


def day_at(at: int, zone: ZoneInfo) -> Span:
    today = local(at, zone).date()
    return between(today, today + timedelta(days=1), zone)


def week_at(at: int, zone: ZoneInfo) -> Span:
    """A week starts on Monday."""
    today = local(at, zone).date()
    monday = today - timedelta(days=today.weekday())
    return between(monday, monday + timedelta(days=7), zone)


def month_at(at: int, zone: ZoneInfo) -> Span:
    first = local(at, zone).date().replace(day=1)
    return between(first, (first + timedelta(days=32)).replace(day=1), zone)


def between(first: date, after_last: date, zone: ZoneInfo) -> Span:
    """The time from one date's midnight to another's."""
    return (wall_instant(first, 0, zone), wall_instant(after_last, 0, zone))
