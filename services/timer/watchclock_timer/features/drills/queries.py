"""The record of drills: those that sounded, and the days on which none could."""

from watchclock_shared.features.drills.alerts import DrillTally
from watchclock_shared.features.drills.messages import AskDrills, Drill
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of
from watchclock_timer.engine.unwatched import WHOLE_SITE

from . import rules
from .monitor import DrillTimes, drill_alerts


def page_of_drills(snapshot: Snapshot, ask: AskDrills) -> Page[Drill]:
    drills = _due_in(snapshot, ask.period)
    if ask.cursor:
        past = cursor_number(ask.cursor)
        drills = [each for each in drills if (each.due_at < past if ask.newest_first else each.due_at > past)]
    return page_of(
        drills[::-1] if ask.newest_first else drills, ask, lambda each: each, lambda each: each.due_at
    )


def tally(snapshot: Snapshot, period: Span) -> DrillTally | None:
    drills = _due_in(snapshot, period)
    return rules.tally(drills) if drills else None


def _due_in(snapshot: Snapshot, period: Span) -> list[Drill]:
    """The drills that were due in a period, oldest first."""
    ledger = snapshot.ledger
    settings = ledger[DrillTimes].in_order()
    if not settings:
        return []
    start, end = period = (max(period[0], ledger.head.kept_since), period[1])
    alerts = drill_alerts(ledger)
    outages = ledger.stretches.outages((start, FOREVER))
    drills = [rules.as_drill(alert, outages) for alert in alerts if start <= alert.since < end]
    for due in rules.not_run(settings, [alert.since for alert in alerts], period, snapshot.now):
        cause = next((each.cause for each in ledger.stretches.during((due, due + 1), [WHOLE_SITE])), None)
        drills.append(Drill(at=due, due_at=due, outcome="not_run", cause=cause))
    return sorted(drills, key=lambda drill: drill.due_at)
