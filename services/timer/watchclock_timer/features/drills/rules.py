"""Whether a test alarm sounds, on which days a drill was owed, and what came of each."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from watchclock_shared.features.drills.alerts import DrillSounded, DrillTally
from watchclock_shared.features.drills.messages import Drill
from watchclock_shared.features.drills.site import LATEST
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import FOREVER, MINUTE, SECOND
from watchclock_shared.time.duty import wall_instant
from watchclock_shared.time.instants import local
from watchclock_shared.time.periods import day_at, shift_at
from watchclock_shared.time.spans import Span, length, merge, subtract
from watchclock_timer.engine.decisions import Open, Wait

_TIME_TO_ANSWER = 10 * MINUTE
_CLOCKS_DIFFER_BY = 5 * SECOND


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """The drill's time of day from `since`, or None if it was turned off then."""

    since: Stamp
    time: int | None
    zone: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Attendance:
    """When the timer was not there to take an answer to one drill."""

    last_there_at: Stamp
    away: tuple[tuple[Stamp, Stamp], ...] = ()


def opening(setting: Setting, latest_alerts: Iterable[Alert], raised_at: int, now: int) -> Open | Wait:
    """Sounds the drill that is due, in the place of any earlier one that nobody answered.

    Ingest's clock may be wrong, so whether one is due is decided here again.
    """
    if setting.time is None:
        return Wait("the drill has been turned off")
    due, _ = shift_at(raised_at + _CLOCKS_DIFFER_BY, [setting.time], ZoneInfo(setting.zone))
    if now - due > LATEST + MINUTE:
        return Wait("it is not the time, or it waited too long for the timer")
    # A correction of the clock moves an alert's times, so its own may no longer be exactly the drill's.
    same_setting = (
        alert for alert in latest_alerts if alert.opened_at >= setting.since or alert.since == due
    )
    if any(abs(alert.since - due) < LATEST for alert in same_setting):
        return Wait("it has sounded already")
    return Open(DrillSounded(due_at=due), since=due, replaces="superseded")


def as_drill(alert: Alert, out_of_reach: Sequence[Span]) -> Drill | None:
    """What came of a drill that sounded, or None if it was cut short before anyone could fairly answer.

    Nobody can answer while Watchclock is out of reach, so that time is left out.
    """
    drill = Drill(at=alert.opened_at, due_at=alert.since, outcome="waiting", alert=alert.id)
    if alert.resolved_at is None:
        return drill
    stood_for = length(subtract([(alert.opened_at, alert.resolved_at)], out_of_reach))
    if alert.reason != "handled":
        return replace(drill, outcome="unanswered") if stood_for >= _TIME_TO_ANSWER else None
    return replace(
        drill,
        outcome="answered",
        answered_at=alert.resolved_at,
        answered_by=alert.acked_by,
        answered_in_seconds=stood_for // SECOND,
    )


def not_run(settings: Sequence[Setting], ran: Collection[int], period: Span, now: int) -> Iterator[int]:
    """When the drill was due, on each day that owed one and had none. `ran` has when the others were due.

    A day owes one if the drill was on at its time. Moving that time to an hour that has passed does not
    let the day off.
    """
    start, end = period
    on = merge(span for setting, span in _in_force(settings) if setting.time is not None)
    owed: set[date] = set()
    for setting, (since, until) in _in_force(settings):
        if setting.time is None:
            continue
        zone = ZoneInfo(setting.zone)
        done = owed | {local(due, zone).date() for due in ran}
        day = local(max(since, start), zone).date()
        while (due := wall_instant(day, setting.time, zone)) < min(until, end, now - LATEST - MINUTE):
            # If the time was changed again that day, the later setting speaks for it.
            is_last_word = until >= day_at(due, zone)[1] or not _within(until, on)
            if due >= start and day not in done and is_last_word and _within(due, on):
                owed.add(day)
                yield due
            day += timedelta(days=1)


def tally(drills: Sequence[Drill]) -> DrillTally:
    counts = Counter(drill.outcome for drill in drills)
    seconds = [drill.answered_in_seconds for drill in drills if drill.answered_in_seconds is not None]
    return DrillTally(
        answered=counts["answered"],
        waiting=counts["waiting"],
        unanswered=counts["unanswered"],
        not_run=counts["not_run"],
        slowest_seconds=max(seconds, default=None),
    )


def _in_force(settings: Sequence[Setting]) -> Iterator[tuple[Setting, Span]]:
    return zip(settings, pairwise([*(each.since for each in settings), FOREVER]), strict=True)


def _within(at: int, spans: Iterable[Span]) -> bool:
    return any(start <= at < end for start, end in spans)
