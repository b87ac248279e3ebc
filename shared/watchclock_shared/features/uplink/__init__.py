"""A site's link to its control rooms."""

from watchclock_shared.feature import Feature, Traits

from .alerts import ControlRoomUnreachable

FEATURE = Feature(
    rules={"control_room_unreachable": Traits(label="Control room out of reach", banner=True)},
    facts=[ControlRoomUnreachable],
)
