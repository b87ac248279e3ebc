"""What a guard's phone is told: where to walk, when to check in, and who has seen his panic."""

from watchclock_timer.engine.feature import Feature

from . import queries

FEATURE = Feature(queries={"screen": [queries.news]})
