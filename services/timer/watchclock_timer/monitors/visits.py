"""Adds and moves visits, and brings what follows from them up to date."""

from typing import NamedTuple

from watchclock_shared.frozen import replace
from watchclock_shared.messages.evidence import Visit
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.events import StoredEvent
from watchclock_timer.rules.visit_index import Visited
from watchclock_timer.rules.visits import after_visit, is_punctual
from watchclock_timer.store.checkpoints import CheckpointStates, Schedules, visit_index
from watchclock_timer.store.visits import VisitStore

from .lapses import CHECKPOINTS, end_alert_if_over, recount
from .notices import ClockFoundWrong


class VisitChanged(NamedTuple):
    """A notice that a checkpoint's own visit has been added at that time, or moved to it or away from it."""

    checkpoint: str
    at: int


def add_visit(context: Context, checkpoint: str, event_number: int, visit: Visit) -> None:
    ledger = context.ledger
    state = ledger[CheckpointStates][checkpoint]
    ledger[VisitStore].add(checkpoint, event_number, visit)
    ledger[CheckpointStates].put(checkpoint, after_visit(state, visit))
    context.touch("checkpoints", checkpoint, urgent=False)
    if visit.via is None:
        context.announce(VisitChanged(checkpoint, visit.at))
    # A welfare alert can stand with no lapse running: after its duty, or ahead of the time being judged.
    awaits_word = checkpoint in ledger.alerts.standing("welfare")
    if awaits_word or not is_punctual(state, ledger[Schedules][checkpoint], visit.at):
        follow_up(context, checkpoint, visit.at, visit)


def redate_visits(context: Context, wrong: ClockFoundWrong) -> None:
    """Dates by their arrival the visits that a device's wrong clock had dated."""
    for stored in wrong.events:
        if stored.event.active:
            for visited in visit_index(context).of_event(wrong.device, stored.event):
                _redate_visit(context, visited, stored)


def _redate_visit(context: Context, visited: Visited, stored: StoredEvent) -> None:
    """Moves a visit from the time that its device claimed to the time when it arrived."""
    ledger = context.ledger
    checkpoint = visited.checkpoint
    if stored.event.time is None:
        return
    was_at = ledger[VisitStore].move_to_arrival(
        checkpoint, stored.number, stored.event.time, stored.received_at
    )
    if was_at is not None:
        state = ledger[CheckpointStates][checkpoint]
        visit = ledger[VisitStore].made_by_event(checkpoint, stored.received_at, stored.number)
        present_until = ledger[VisitStore].present_until(checkpoint)
        ledger[CheckpointStates].put(
            checkpoint, replace(after_visit(state, visit), present_until=present_until)
        )
        context.announce(VisitChanged(checkpoint, was_at))
        context.announce(VisitChanged(checkpoint, visit.at))
        recount(context, checkpoint, was_at, visit, visit_moved_away=True)
        follow_up(context, checkpoint, visit.at, visit)


def follow_up(context: Context, checkpoint: str, visited_at: int, visit: Visit | None = None) -> None:
    """An alert that this withdraws will name `visit`."""
    recount(context, checkpoint, visited_at, visit)
    end_alert_if_over(context, checkpoint, visit)
    context.wake(CHECKPOINTS, checkpoint)
