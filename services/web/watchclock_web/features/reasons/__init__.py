"""A guard's own account of a lapse or a round."""

from watchclock_web.core.feature import Feature

from .api import api

FEATURE = Feature(__file__, api=api)
