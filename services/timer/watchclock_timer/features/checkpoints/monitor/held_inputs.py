"""Tells a press of an input from its repeats, and keeps the time for which it was held in doubt."""

from watchclock_shared.frozen import replace
from watchclock_shared.messages.records import Downtime, Event
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.checkpoints.rules.held_inputs import is_still_held, pressed_at_after
from watchclock_timer.features.checkpoints.rules.matching import Visited
from watchclock_timer.features.checkpoints.rules.sight import only_checkpoint
from watchclock_timer.features.checkpoints.store.states import CheckpointStates, Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.people.badges import holder_of

from .lapses import follow_up


def without_repeats(context: Context, visited: list[Visited], event: Event, at: int) -> list[Visited]:
    """Those of `visited` for which an `input` event is a new press or a release, and not a repeat."""
    held_from: dict[str, int] = {}
    for checkpoint, via in visited:
        if via is None and (pressed_at := _note_event(context, checkpoint, event, at)) is not None:
            held_from[checkpoint] = pressed_at
    if not held_from:
        return visited
    for checkpoint, via in visited:
        if (via or checkpoint) in held_from:
            _doubt(context, checkpoint, held_from[via or checkpoint], at)
    return [each for each in visited if (each.via or each.checkpoint) not in held_from]


def forget_presses(context: Context, outage: Downtime) -> None:
    """Forgets which inputs are held after an outage, in which a release would have gone unheard."""
    for checkpoint, state in list(context.ledger[CheckpointStates].all.items()):
        if state.pressed_at is not None:
            pressed_at = pressed_at_after(
                outage, state.pressed_at, context.ledger[Schedules][checkpoint].latest
            )
            context.ledger[CheckpointStates].put(checkpoint, replace(state, pressed_at=pressed_at))


def _note_event(context: Context, checkpoint: str, event: Event, at: int) -> int | None:
    """The time of the input's last event, if it has been held since then."""
    state = context.ledger[CheckpointStates][checkpoint]
    terms = context.ledger[Schedules][checkpoint].latest
    last = state.pressed_at
    if (
        event.active
        and last is not None
        and is_still_held(last, at, terms)
        and not _is_by_someone_else(context.ledger, checkpoint, event, last)
    ):
        context.ledger[CheckpointStates].put(checkpoint, replace(state, pressed_at=max(last, at)))
        return last
    context.ledger[CheckpointStates].put(checkpoint, replace(state, pressed_at=at if event.active else None))
    return None


def _doubt(context: Context, checkpoint: str, start: int, end: int) -> None:
    """Puts the time in doubt for which an input was held, since a real press could not be seen."""
    if start >= end:
        return
    context.ledger.stretches.lengthen(
        Unwatched(owner=only_checkpoint(checkpoint), start=start, end=end, cause="held")
    )
    # A running lapse is worked out whenever it is read, but one that has ended must be counted again.
    if start < context.ledger[CheckpointStates][checkpoint].lapsed_until:
        follow_up(context, checkpoint, start)


def _is_by_someone_else(ledger: Ledger, checkpoint: str, event: Event, pressed_at: int) -> bool:
    """Whether it names another person than the last press did, and so is not that press going on."""
    holder = holder_of(ledger, event)
    if holder is None:
        return False
    near = ledger[VisitStore].nearest(checkpoint, pressed_at)
    earlier = [at for at in near if at <= pressed_at]
    return bool(earlier) and near[max(earlier)].by_id != holder.id
