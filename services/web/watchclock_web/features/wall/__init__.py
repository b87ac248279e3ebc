"""The wall screen."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link
from watchclock_web.core.live.live import LivePage

from .screen import wall, wall_asked_for

FEATURE = Feature(
    __file__,
    pages=[wall],
    link=Link("/", later("Wall"), "viewer", place=1),
    parts=[LivePage("wall", wall_asked_for)],
)
