"""The patrol report's figures. It stores nothing, and holds only what the client may read."""

from watchclock_shared.features.reports.messages import AskReport
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .queries.report import report

FEATURE = Feature(queries=[Query("report", AskReport, report)])
