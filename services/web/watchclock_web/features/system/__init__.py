"""Watchclock's own health, and its clock."""

from watchclock_web.core.feature import Feature

from .pages import api, health

FEATURE = Feature(__file__, api=api, pages=[health])
