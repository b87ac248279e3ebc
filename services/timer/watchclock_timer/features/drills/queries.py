"""The record of drills: those that sounded, and the days on which none could."""

from watchclock_shared.features.drills.alerts import DrillTally
from watchclock_shared.features.drills.messages import AskDrills, Drill
from watchclock_shared.features.drills.site import LATEST
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of
from watchclock_timer.engine.unwatched import WHOLE_SITE

from . import rules
from .store import Attendances, DrillTimes, drill_alerts


def page_of_drills(snapshot: Snapshot, ask: AskDrills) -> Page[Drill]:
    drills = drills_due_in(snapshot, ask.period)
    if ask.cursor:
        past = cursor_number(ask.cursor)
        drills = [each for each in drills if (each.due_at < past if ask.newest_first else each.due_at > past)]
    return page_of(
        drills[::-1] if ask.newest_first else drills, ask, lambda each: each, lambda each: each.due_at
    )


def tally(snapshot: Snapshot, period: Span) -> DrillTally | None:
    drills = drills_due_in(snapshot, period)
    return rules.tally(drills) if drills else None


def drills_due_in(snapshot: Snapshot, period: Span) -> list[Drill]:
    """The drills that were due in a period, oldest first."""
    ledger = snapshot.ledger
    settings = ledger[DrillTimes].in_order()
    if not settings:
        return []
    start, end = period = (max(period[0], ledger.head.kept_since), period[1])
    out_of_reach = ledger.stretches.outages((start, FOREVER))
    out_of_reach += [span for each in ledger[Attendances].all.values() for span in each.away]
    sounded = [drill for alert in drill_alerts(ledger) if (drill := rules.as_drill(alert, out_of_reach))]
    drills = [drill for drill in sounded if start <= drill.due_at < end]
    for due in rules.not_run(settings, [drill.due_at for drill in sounded], period, snapshot.now):
        unwatched = ledger.stretches.during((due, due + LATEST), [WHOLE_SITE])
        cause = next((each.cause for each in unwatched), None)
        drills.append(Drill(at=due, due_at=due, outcome="not_run", cause=cause))
    return sorted(drills, key=lambda drill: drill.due_at)
