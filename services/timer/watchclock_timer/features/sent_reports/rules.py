"""Which period a `[[report]]` sends next, and when.

Each report starts where the one before it ended, and ends at the next boundary that the site file gives
now. So no edit of `every`, of the shifts or of the zone can repeat any time, or skip any.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from watchclock_shared.features.sent_reports.messages import Carried, Hold
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, HOUR
from watchclock_shared.time.periods import day_at, month_at, shift_at, week_at
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.clock.rules import DRIFT, JUST_STARTED, RECENT, ClockState, open_question
from watchclock_timer.features.book.rules import Readable
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW, Plan, expected_after

SETTLING = HOUR
"""Time for late scans and excuses to come in."""
MOST_SENT_SINGLY = 3
"""A longer backlog is gathered into one report."""
LONGEST_GATHERED = 31 * DAY + HOUR
AWAY_AT_MOST = 31 * DAY
"""A `[[report]]` that was out of the site file for longer starts afresh."""
UNLIKELY_OUTAGE = 100 * DAY
"""One that is longer than this is more often a wrong clock than a computer that was off."""
PeriodAt = Callable[[int], Span]


@dataclass(frozen=True, slots=True)
class ReportState:
    """How far one `[[report]]` has got. It rests in the ledger as JSON."""

    added_at: Stamp
    removed_at: Stamp | None = None
    sent_to: int = 0  # a date on a report that has left, so no correction of the clock moves it


def when_in_site_file(state: ReportState | None, now: int) -> ReportState:
    if state is None:
        return ReportState(added_at=now)
    if state.removed_at is not None and now - state.removed_at > AWAY_AT_MOST:
        return replace(state, added_at=now, removed_at=None)
    return replace(state, removed_at=None)


def when_not_in_site_file(state: ReportState, now: int) -> ReportState:
    return replace(state, removed_at=state.removed_at or now)


def period_holding(site: Site, report: ScheduledReport, at: int) -> Span:
    if report.every == "shift":
        return shift_at(at, site.settings.shifts, site.zone)
    return {"day": day_at, "week": week_at, "month": month_at}[report.every](at, site.zone)


def unsent_from(state: ReportState, period_at: PeriodAt, kept_since: int) -> int:
    """Where the next report starts. The first is of the period of its adding, if history has that."""
    earliest, _ = period_at(max(state.added_at, kept_since))
    return max(state.sent_to, earliest)


def due_at(period: Span, plans: Iterable[tuple[str, Plan]]) -> int:
    """When a period's report may go: once its last round, which may close in the next, has settled."""
    start, end = period
    closings = [end]
    for route, plan in plans:
        rounds = expected_after(route, plan, (end - LONGEST_WINDOW, 0, 0), outages=())
        near = takewhile(lambda each: each.slot.due <= end + LONGEST_WINDOW, rounds)
        closings += [each.slot.closes for each in near if start <= each.slot.opens < end]
    return max(closings) + SETTLING


def periods_due(start: int, period_at: PeriodAt, due: Callable[[Span], int], now: int) -> list[Span]:
    periods: list[Span] = []
    while True:
        _, end = period_at(start)
        surely_settled = end + LONGEST_WINDOW + SETTLING <= now
        if not surely_settled and (end > now or due((start, end)) > now):
            return periods
        periods.append((start, end))
        start = end


def sent_together(due: Sequence[Span], outages: Sequence[Span]) -> list[Span]:
    """Those of the periods that go in the next report, so that a backlog does not flood the client."""
    if while_off := list(takewhile(lambda period: was_off(period, outages), due)):
        return while_off
    watched = list(takewhile(lambda period: not was_off(period, outages), due))
    if len(watched) <= MOST_SENT_SINGLY:
        return watched[:1]
    first_start, _ = watched[0]
    return [(start, end) for start, end in watched if end - first_start <= LONGEST_GATHERED] or watched[:1]


def was_off(period: Span, outages: Sequence[Span]) -> bool:
    start, end = period
    return any(off <= start and end <= back for off, back in outages)


def hold(clock: ClockState, outages: Sequence[Span], due_at: int, now: int) -> Hold | None:
    """A clock that is ahead at a start looks just like time switched off, until it is corrected.

    A mail cannot be taken back, so it waits for as long as a correction is likely.
    """
    if clock.lead or clock.answered_yes or open_question(clock, now):
        return "clock"
    for off, back in outages:
        if back - off > UNLIKELY_OUTAGE and now - back < RECENT:
            return "just_started"
        if back - off > DRIFT and now - back < JUST_STARTED and due_at <= back + JUST_STARTED:
            return "just_started"
    return None


def after_misdating(state: ReportState, start: int, truly_sent_at: int) -> ReportState:
    """A report from `start` went before its period had ended, so that period is still owed.

    If even its start was still to come, the `[[report]]` was added under the wrong clock.
    """
    return replace(state, sent_to=min(state.sent_to, start if start <= truly_sent_at else 0))


@dataclass(frozen=True, slots=True)
class Mailed:
    """A report that has gone. What it `carried` is not known if it went after a restored backup was made."""

    period: Span
    sent_at: int
    carried: Carried | None


def reported_so_far(mailed: Iterable[Mailed], added_at: int, kept_since: int, next_start: int) -> Span:
    """Reports from before a `[[report]]` started afresh do not count, so the gap after them is never sent."""
    starts = [start for start, end in (each.period for each in mailed) if end >= added_at]
    return (max(min(starts, default=next_start), kept_since), next_start)


def never_mailed(
    items: Iterable[Readable], mailed: Sequence[Mailed], numbers_in: Callable[[Carried], list[int]]
) -> list[int]:
    """A report whose contents are not known is taken to have had all that it could have had."""
    gone = {number for each in mailed if each.carried for number in numbers_in(each.carried)}
    unknown = [each for each in mailed if each.carried is None]

    def could_have_gone(item: Readable) -> bool:
        return any(
            item.belongs_at < each.period[1] and item.readable_since <= each.sent_at for each in unknown
        )

    return [item.number for item in items if item.number not in gone and not could_have_gone(item)]
