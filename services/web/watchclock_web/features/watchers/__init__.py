"""Scripts and webhooks that report problems of their own."""

from watchclock_web.core.feature import Feature

from .api import api

FEATURE = Feature(__file__, api=api)
