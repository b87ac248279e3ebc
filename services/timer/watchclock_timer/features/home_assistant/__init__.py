"""Offers Home Assistant some sensors for each checkpoint and route."""

from watchclock_timer.engine.feature import Feature

from .discovery import HomeAssistant

FEATURE = Feature(announcers=[HomeAssistant])
