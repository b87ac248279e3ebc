"""Each checkpoint's place, which a scan's position is held against."""

from watchclock_timer.engine.feature import Feature

from . import places

FEATURE = Feature(
    stores=[places.Places],
    commands=[places.set_place, places.forget_place],
    queries={"history": [places.place_of]},
)
