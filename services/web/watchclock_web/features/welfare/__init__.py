"""A supervisor's answer to a missed welfare check."""

from watchclock_web.core.feature import Feature

from .api import api

FEATURE = Feature(__file__, api=api)
