"""Endpoints for a checkpoint's place, and what templates need to show one."""

from flask import Blueprint
from pydantic import Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features.location import words
from watchclock_shared.features.location.messages import (
    ROUGHEST_PLACE_METRES,
    AskPlace,
    ForgetPlace,
    Place,
    SetPlace,
)
from watchclock_shared.messages.wire import Instant
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller
from watchclock_web.core.context import ask

api = Api()
places = Blueprint("places", __name__)


class PlaceBody(Body):
    at: Instant = Field(ge=0, lt=2**50, description="The time of one of its visits that has a position.")


@api.endpoint("GET", "/checkpoints/<checkpoint>/place", "viewer")
def place(checkpoint: str) -> Place:
    """Where the checkpoint is. 404 if nobody has set that."""
    if found := place_of(checkpoint):
        return found
    raise Refusal("No place has been set for that checkpoint", 404)


@api.endpoint("POST", "/checkpoints/<checkpoint>/place", "supervisor")
def set_place(checkpoint: str, body: PlaceBody) -> Confirmed:
    """Set its place from a scan that was made there. Later scans from far away are flagged."""
    return confirm(SetPlace(checkpoint, body.at, **signed_by_caller()))


@api.endpoint("DELETE", "/checkpoints/<checkpoint>/place", "supervisor")
def forget_place(checkpoint: str) -> Confirmed:
    """Take away its place, so that no later scan is flagged."""
    return confirm(ForgetPlace(checkpoint, **signed_by_caller()))


@places.app_template_global()
def place_of(checkpoint: str) -> Place | None:
    return next(iter(ask(AskPlace(checkpoint))), None)


places.add_app_template_global(words.say_far)
places.add_app_template_global(words.say_position)
places.add_app_template_global(
    lambda position: position.accuracy_metres <= ROUGHEST_PLACE_METRES, "can_be_a_place"
)
