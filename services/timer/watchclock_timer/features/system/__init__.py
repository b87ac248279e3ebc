"""Watchclock's own health: time switched off, an ingest that has stopped, the disk and the backups."""

from watchclock_timer.engine.feature import Feature
from watchclock_timer.monitors.system import System

FEATURE = Feature(monitors=[System])
