"""Everything that happened, as one timeline, and the story of each alert. It stores nothing of its own."""

from watchclock_shared.features.history.messages import (
    AskChoices,
    AskEvents,
    AskRawEvents,
    AskStory,
    AskTimeline,
    AskVisits,
)
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .events import page_of_events, raw_events
from .queries import history_choices, page_of_timeline, page_of_visits, story

FEATURE = Feature(
    queries=[
        Query("quick", AskStory, story),
        Query("history", AskTimeline, page_of_timeline),
        Query("history", AskVisits, page_of_visits),
        Query("history", AskChoices, history_choices),
        Query("history", AskEvents, page_of_events),
        Query("history", AskRawEvents, raw_events),
    ]
)
