"""Adds and moves visits, and brings what follows from them up to date."""

from watchclock_shared.frozen import replace
from watchclock_shared.messages.evidence import Visit

from ..context import Context
from ..rules.visit_index import Visited
from ..rules.visits import after_visit, is_punctual
from ..store.events import StoredEvent
from .lapses import CHECKPOINTS, end_alert_if_over, recount
from .rounds import note_visit


def add_visit(context: Context, checkpoint: str, event_number: int, visit: Visit) -> None:
    ledger = context.ledger
    state = ledger.checkpoints[checkpoint]
    ledger.visits.add(checkpoint, event_number, visit)
    ledger.checkpoints.put(checkpoint, after_visit(state, visit))
    context.touch("checkpoints", checkpoint, urgent=False)
    if visit.via is None:
        note_visit(context, checkpoint, visit.at)
    # A welfare alert can stand with no lapse running: after its duty, or ahead of the time being judged.
    awaits_word = checkpoint in ledger.alerts.standing("welfare")
    if awaits_word or not is_punctual(state, ledger.schedules[checkpoint], visit.at):
        follow_up(context, checkpoint, visit.at, visit)


def redate_visit(context: Context, visited: Visited, stored: StoredEvent) -> None:
    """Moves a visit from the time that its device claimed to the time when it arrived."""
    ledger = context.ledger
    checkpoint = visited.checkpoint
    if stored.event.time is None:
        return
    was_at = ledger.visits.move_to_arrival(checkpoint, stored.number, stored.event.time, stored.received_at)
    if was_at is not None:
        state = ledger.checkpoints[checkpoint]
        visit = ledger.visits.made_by_event(checkpoint, stored.received_at, stored.number)
        present_until = ledger.visits.present_until(checkpoint)
        ledger.checkpoints.put(checkpoint, replace(after_visit(state, visit), present_until=present_until))
        note_visit(context, checkpoint, was_at)
        note_visit(context, checkpoint, visit.at)
        recount(context, checkpoint, was_at, visit, visit_moved_away=True)
        follow_up(context, checkpoint, visit.at, visit)


def follow_up(context: Context, checkpoint: str, visited_at: int, visit: Visit | None = None) -> None:
    """An alert that this withdraws will name `visit`."""
    recount(context, checkpoint, visited_at, visit)
    end_alert_if_over(context, checkpoint, visit)
    context.wake(CHECKPOINTS, checkpoint)
