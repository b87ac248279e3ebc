"""The boxes, recorders and hubs that send events."""

from watchclock_web.core.feature import Feature

from .api import api

FEATURE = Feature(__file__, api=api)
