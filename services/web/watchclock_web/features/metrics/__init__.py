"""The whole site as one Prometheus target."""

from watchclock_web.core.feature import Feature

from .pages import metrics

FEATURE = Feature(__file__, pages=[metrics])
