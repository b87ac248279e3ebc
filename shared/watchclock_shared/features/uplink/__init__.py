"""A site's link to its control rooms."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import ControlRoomUnreachable

FEATURE = Feature(
    rules={
        "control_room_unreachable": Traits(
            label=later("Control room out of reach"),
            subject="control room",
            opens_when="No report has reached it for 2 minutes.",
            ends_as="`heard`",
            banner=True,
        )
    },
    facts=[ControlRoomUnreachable],
)
