"""What the wall screen shows, the most pressing first."""

from watchclock_timer.engine.feature import Feature

from . import queries

FEATURE = Feature(queries={"screen": [queries.board]})
