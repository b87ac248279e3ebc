"""The guided start, which takes a new site from nothing to its first round."""

from watchclock_web.core.feature import Feature

from .pages import first_run

FEATURE = Feature(__file__, pages=[first_run])
