"""Which period a `[[report]]` sends next, and when.

Each report starts where the one before it ended, and ends at the next boundary that the site file gives
now. So no edit of `every`, of the shifts or of the zone can repeat any time, or skip any.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from watchclock_shared.features.rounds.messages import GRAVEST_FIRST
from watchclock_shared.features.sent_reports.messages import Hold
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, HOUR
from watchclock_shared.time.periods import day_at, month_at, shift_at, week_at
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.clock.rules import ClockState
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW
from watchclock_timer.features.seals.rules.amendments import Amendment
from watchclock_timer.features.seals.rules.records import Row
from watchclock_timer.features.seals.rules.timing import SETTLING, after_a_start, is_clock_in_doubt

MOST_SENT_SINGLY = 3
"""A longer backlog is gathered into one report."""
LONGEST_GATHERED = 31 * DAY + HOUR
AWAY_AT_MOST = 31 * DAY
"""A `[[report]]` that was out of the site file for longer starts afresh."""
_DECISIVE = {"verdict", "released_at"}
"""Of several amendments to one row, the last to change one of these gives the cause."""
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
    if is_clock_in_doubt(clock, now):
        return "clock"
    ready_at = after_a_start(due_at, outages)
    return "just_started" if ready_at > max(now, due_at) else None


def after_misdating(state: ReportState, start: int, truly_sent_at: int) -> ReportState:
    """A report from `start` went before its period had ended, so that period is still owed.

    If even its start was still to come, the `[[report]]` was added under the wrong clock.
    """
    return replace(state, sent_to=min(state.sent_to, start if start <= truly_sent_at else 0))


@dataclass(frozen=True, slots=True)
class Mailed:
    """A report that has gone, and the last amendment and seal that it knew of.

    Those are not known if it went after a restored backup was made, or before there were seals.
    """

    period: Span
    made_at: int
    last_amendment: int | None
    last_seal: int | None
    is_in_turn: bool
    was_refused: bool


def reported_so_far(mailed: Iterable[Mailed], added_at: int, kept_since: int, next_start: int) -> Span:
    """Reports from before a `[[report]]` started afresh do not count, so the gap after them is never sent."""
    starts = [start for start, end in (each.period for each in mailed if each.is_in_turn) if end >= added_at]
    return (max(min(starts, default=next_start), kept_since), next_start)


def last_told(mailed: Iterable[Mailed]) -> tuple[int, int]:
    """The numbers of the last amendment and the last seal that a report has told of."""
    arrived = [each for each in mailed if each.is_in_turn and not each.was_refused]
    return (
        max((each.last_amendment or 0 for each in arrived), default=0),
        max((each.last_seal or 0 for each in arrived), default=0),
    )


def untold(amendments: Iterable[Amendment], mailed: Sequence[Mailed], reported: Span) -> list[Amendment]:
    """What those amendments come to for the time that has been mailed: one for each row, from first to last.

    A report whose contents are not known is taken to have told all that it could have.
    """
    unknown = (each.made_at for each in mailed if each.is_in_turn and each.last_amendment is None)
    told_until = max(unknown, default=0)
    known_until = [
        (reported, 0),
        *((each.period, each.last_amendment or 0) for each in mailed if not each.is_in_turn),
    ]
    net: dict[object, Amendment] = {}
    for each in amendments:
        at = each.change.belongs_at
        if each.at > told_until and any(
            start <= at < end and each.number > last for (start, end), last in known_until
        ):
            so_far = net.get(each.change.key, each)
            why = so_far.why if _DECISIVE.isdisjoint(each.change.columns) else each.why
            net[each.change.key] = replace(
                each, change=each.change._replace(before=so_far.change.before), why=why
            )
    return [each for each in net.values() if each.change.columns]


def with_parts_rejoined(amendments: Sequence[Amendment]) -> list[Amendment]:
    """Those of verdicts, with each new lapse counted as part of the old one that held its time.

    A late visit splits a lapse, and the client must not read that its second part had been on time.
    """
    old = [each for each in amendments if each.change.before]
    parts: dict[int, list[Row]] = {
        each.number: [each.change.after] if each.change.after else [] for each in old
    }
    new = []
    for each in (each for each in amendments if not each.change.before):
        row = each.change.row
        holder = next((other for other in old if _held(other.change.before or {}, row)), None)
        if holder:
            parts[holder.number].append(row)
        else:
            new.append(each)

    def gravest(amendment: Amendment) -> Amendment:
        after = min(
            parts[amendment.number], key=lambda row: GRAVEST_FIRST.index(row["verdict"]), default=None
        )
        return replace(amendment, change=amendment.change._replace(after=after))

    return [*map(gravest, old), *new]


def _held(old: Row, new: Row) -> bool:
    return bool(old["about"] == new["about"] and old["start"] <= new["at"] < old["end"])
