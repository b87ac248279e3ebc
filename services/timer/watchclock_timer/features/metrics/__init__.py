"""What the metrics for Prometheus are made from."""

from watchclock_shared.features.metrics.messages import AskSiteMetrics
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .queries import site_metrics

FEATURE = Feature(queries=[Query("quick", AskSiteMetrics, site_metrics)])
