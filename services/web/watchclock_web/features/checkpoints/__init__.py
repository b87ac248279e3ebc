"""Places and jobs that must be heard from."""

from watchclock_web.core.feature import Feature

from .api import api

FEATURE = Feature(__file__, api=api)
