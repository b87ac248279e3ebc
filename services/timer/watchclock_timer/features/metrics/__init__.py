"""What the metrics for Prometheus are made from."""

from watchclock_timer.engine.feature import Feature

from . import queries

FEATURE = Feature(queries={"quick": [queries.site_metrics]})
