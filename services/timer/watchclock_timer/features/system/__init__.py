"""Watchclock's own health: time switched off, an ingest that has stopped, the disk and the backups."""

from watchclock_timer.engine.feature import Feature

from .monitor import System

FEATURE = Feature(monitors=[System])
