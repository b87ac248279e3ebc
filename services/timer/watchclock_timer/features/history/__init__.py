"""Everything that happened, as one timeline, and the story of each alert. It stores nothing of its own."""

from watchclock_timer.engine.feature import Feature

from . import queries
from .events import page_of_events, raw_events

FEATURE = Feature(
    queries={
        "quick": [queries.story],
        "history": [
            queries.page_of_timeline,
            queries.page_of_visits,
            queries.history_choices,
            page_of_events,
            raw_events,
            queries.named_by_devices,
        ],
    }
)
