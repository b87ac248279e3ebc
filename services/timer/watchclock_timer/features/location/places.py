"""Where each checkpoint is. A supervisor sets it from a scan, so it is kept here and not in the site file."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features.location.messages import (
    ROUGHEST_PLACE_METRES,
    AskPlace,
    ForgetPlace,
    Place,
    SetPlace,
)
from watchclock_shared.features.location.words import say_metres
from watchclock_shared.messages.evidence import Position
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import StateStore
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.commands import checkpoint_in_file
from watchclock_timer.features.checkpoints.store.visits import VisitStore

from .rules import far_by, metres_between


class Places(StateStore[Place]):
    kind = "place"


def set_place(context: Context, command: SetPlace, now: int) -> None:
    """It bears on the scans that arrive from now on."""
    point = checkpoint_in_file(context, command.checkpoint)
    scan = context.ledger[VisitStore].nearest(point.id, command.scanned_at).get(command.scanned_at)
    if scan is None or scan.position is None:
        raise Refusal(f"{point.label} had no scan with a position at that time", 404)
    if (accuracy := scan.position.accuracy_metres) > ROUGHEST_PLACE_METRES:
        rough = f"That scan's position is good only to {say_metres(accuracy)}"
        raise Refusal(f"{rough}; use one that is within {say_metres(ROUGHEST_PLACE_METRES)}", 409)
    before = context.ledger[Places].get(point.id)
    if before is None or before.position != scan.position:
        context.ledger[Places].put(point.id, Place(scan.position, command.author, now))
        record_action(context, command, "set_place", now, about=point.label, checkpoint=point.id)


def forget_place(context: Context, command: ForgetPlace, now: int) -> None:
    point = checkpoint_in_file(context, command.checkpoint)
    if context.ledger[Places].get(point.id):
        context.ledger[Places].remove(point.id)
        record_action(context, command, "forgot_place", now, about=point.label, checkpoint=point.id)


def place_of(snapshot: Snapshot, ask: AskPlace) -> list[Place]:
    place = snapshot.ledger[Places].some([ask.checkpoint]).get(ask.checkpoint)
    return [place] if place else []


def how_far(ledger: Ledger, checkpoint: str, position: Position | None) -> int | None:
    """How far a scan was made from its checkpoint, only if that is known and far."""
    place = ledger[Places].get(checkpoint) if position else None
    return far_by(position, place.position) if position and place else None


def nearest_point(context: Context, position: Position) -> tuple[int, str] | None:
    """The distance to the nearest checkpoint whose place is known, and its name."""
    points = context.site.checkpoint
    places = context.ledger[Places].all.items()
    return min(
        (
            (metres_between(position, place.position), points[name].label)
            for name, place in places
            if name in points
        ),
        default=None,
    )
