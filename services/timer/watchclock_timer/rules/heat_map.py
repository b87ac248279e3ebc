"""The report's grid of days by hours."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Day, Hour
from watchclock_shared.time.instants import instant, local
from watchclock_shared.time.spans import Span, clip, merge, subtract
from watchclock_timer.engine.unwatched import spans_of

from .figures import CheckpointPeriod


def heat_map(points: list[CheckpointPeriod], past: Span, period: Span, zone: ZoneInfo, now: int) -> list[Day]:
    """`past` is the part of the report's `period` that has been judged."""
    grid = _Grid(past, zone)
    on_duty: set[Span] = set()
    blind: set[Span] = set()
    for point in points:
        off_duty = subtract([past], point.duty)
        on_duty.update(point.duty)
        blind.update(subtract(spans_of(point.sight.blind), off_duty))
        grid.count_visits(point.visits)
        for lapse in point.lapses:
            overdue = clip([(lapse.due_at, lapse.end or now)], *period)
            for cell in grid.during(overdue):
                setattr(cell, lapse.verdict, getattr(cell, lapse.verdict) + 1)
    for cell in grid.during(merge(on_duty)):
        cell.on_duty = True
    for cell in grid.during(merge(blind)):
        cell.blind = True
    return grid.days


class _Grid:
    """Days by hours in the site's zone. The repeated hour is one cell, and the skipped hour stays empty."""

    def __init__(self, span: Span, zone: ZoneInfo) -> None:
        start, end = span
        self.days: list[Day] = []
        self._cells: list[Hour] = []
        self._starts: list[int] = []
        date = local(start, zone).date()
        midnight = datetime(date.year, date.month, date.day, tzinfo=zone)
        while start < end and instant(midnight) < end:
            day = Day(midnight.date().isoformat(), [Hour() for _ in range(24)])
            self.days.append(day)
            self._cells += day.hours
            self._starts += [instant(midnight + timedelta(hours=hour)) for hour in range(24)]
            midnight += timedelta(days=1)

    def count_visits(self, visits: list[int]) -> None:
        for visit in visits:
            if (following := bisect_right(self._starts, visit)) > 0:
                self._cells[following - 1].visits += 1

    def during(self, spans: list[Span]) -> Iterator[Hour]:
        for start, end in spans:
            first = max(bisect_right(self._starts, start) - 1, 0)
            for index in range(first, bisect_left(self._starts, end)):
                if not self._was_skipped(index):
                    yield self._cells[index]

    def _was_skipped(self, index: int) -> bool:
        """The hour that clocks jump over starts at the same instant as the next."""
        return index + 1 < len(self._starts) and self._starts[index] == self._starts[index + 1]
