"""What someone who is signing on needs to know of the last shift."""

from watchclock_timer.engine.feature import Feature

from . import queries

FEATURE = Feature(queries={"history": [queries.handover]})
