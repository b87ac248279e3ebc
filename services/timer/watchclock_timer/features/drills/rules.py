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
from watchclock_shared.time.periods import day_at
from watchclock_shared.time.spans import Span, length, merge, subtract
from watchclock_timer.engine.decisions import Open, Wait


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """The drill's time of day from `since`, or None if it was turned off then."""

    since: Stamp
    time: int | None
    zone: str


def opening(due: int, latest_alerts: Iterable[Alert], now: int) -> Open | Wait:
    """Sounds the drill that was due then, in the place of any earlier one that nobody answered."""
    if now - due > LATEST + MINUTE:
        return Wait("it waited too long for the timer, so it could not run")
    if any(alert.since == due for alert in latest_alerts):
        return Wait("it has sounded already")
    return Open(DrillSounded(due_at=due), since=due, replaces="superseded")


def as_drill(alert: Alert, outages: Sequence[Span]) -> Drill:
    """What came of a drill that sounded. Nobody could answer during an outage, so that time is left out."""
    drill = Drill(at=alert.opened_at, due_at=alert.since, outcome="waiting", alert=alert.id)
    if alert.resolved_at is None:
        return drill
    if alert.reason != "handled":
        return replace(drill, outcome="unanswered")
    return replace(
        drill,
        outcome="answered",
        answered_at=alert.resolved_at,
        answered_by=alert.acked_by,
        answered_in_seconds=length(subtract([(alert.opened_at, alert.resolved_at)], outages)) // SECOND,
    )


def not_run(settings: Sequence[Setting], ran: Collection[int], period: Span, now: int) -> Iterator[int]:
    """When the drill was due, on each day that owed one and had none. `ran` has when the others were due.

    A day owes one if the drill was on at its time. Moving that time to an hour that has passed does not
    let the day off.
    """
    start, end = period
    on = merge(span for setting, span in _in_force(settings) if setting.time is not None)
    done: set[date] = set()
    for setting, (since, until) in _in_force(settings):
        if setting.time is None:
            continue
        zone = ZoneInfo(setting.zone)
        done |= {local(due, zone).date() for due in ran}
        day = local(max(since, start), zone).date()
        while (due := wall_instant(day, setting.time, zone)) < min(until, end, now - LATEST - MINUTE):
            # If the time was changed again that day, the later setting speaks for it.
            is_last_word = until >= day_at(due, zone)[1] or not _within(until, on)
            if due >= start and day not in done and is_last_word and _within(due, on):
                done.add(day)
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
