"""The patrol report's figures. It stores nothing, and holds only what the client may read."""

from watchclock_timer.engine.feature import Feature

from .queries.awaiting import awaiting_release
from .queries.report import report

FEATURE = Feature(queries={"report": [report], "history": [awaiting_release]})
