"""Who was signed on at a time."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span


class DutyList:
    """A report asks about thousands of rounds, so no question goes through all the shifts."""

    def __init__(self, shifts: Iterable[GuardShift]) -> None:
        self._shifts = sorted(shifts, key=lambda shift: shift.start)
        self._latest_end_so_far = list(accumulate(map(_end, self._shifts), max))

    def names_during(self, span: Span) -> list[str]:
        """Each person once, in the order of signing on."""
        start, end = span
        first = bisect_left(self._latest_end_so_far, start + 1)
        last = bisect_left(self._shifts, end, key=lambda shift: shift.start)
        names = {shift.by_id: shift.by for shift in self._shifts[first:last] if _end(shift) > start}
        return list(names.values())


def _end(shift: GuardShift) -> int:
    return FOREVER if shift.end is None else shift.end
