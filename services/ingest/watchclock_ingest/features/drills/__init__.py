"""Raises the daily drill's test alarm, which then takes the path of any device's event."""

from watchclock_ingest.feature import Feature

from .bell import Bell

FEATURE = Feature(workers=[Bell])
