"""Which period is sealed next, and when. A report that sends itself goes at the same time."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import DAY, HOUR
from watchclock_shared.time.periods import day_at, shift_at
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.clock.rules import DRIFT, JUST_STARTED, RECENT, ClockState, open_question
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW, Plan, expected_after

SETTLING = HOUR
"""Time for late scans and excuses to come in."""
UNLIKELY_OUTAGE = 100 * DAY
"""One that is longer than this is more often a wrong clock than a computer that was off."""


def period_from(start: int, site: Site) -> Span:
    """The rest of a day. It ends with the shift if that is mailed, so that no report holds unsealed time."""
    _, end = day_at(start, site.zone)
    if any(report.every == "shift" for report in site.reports):
        end = min(end, shift_at(start, site.settings.shifts, site.zone)[1])
    return (start, end)


def due_at(period: Span, plans: Iterable[tuple[str, Plan]]) -> int:
    """When a period has settled: an hour after its last round, which may close in the next."""
    start, end = period
    closings = [end]
    for route, plan in plans:
        rounds = expected_after(route, plan, (end - LONGEST_WINDOW, 0, 0), outages=())
        near = takewhile(lambda each: each.slot.due <= end + LONGEST_WINDOW, rounds)
        closings += [each.slot.closes for each in near if start <= each.slot.opens < end]
    return max(closings) + SETTLING


def is_clock_in_doubt(clock: ClockState, now: int) -> bool:
    return bool(clock.lead or clock.answered_yes or open_question(clock, now))


def after_a_start(due: int, outages: Sequence[Span]) -> int:
    """When to act on what is due then, which is later if it fell due in an outage or soon after one.

    A clock that is ahead at a start looks just like time switched off, until it is corrected. Neither a seal
    nor a mail can be taken back, so they wait for as long as a correction is likely.
    """
    waits = (
        back + (RECENT if back - off > UNLIKELY_OUTAGE else JUST_STARTED)
        for off, back in outages
        if back - off > DRIFT and off < due
    )
    return max([due, *waits])
