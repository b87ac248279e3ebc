"""Endpoints for visits and raw events."""

from pydantic import Field

from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.history.messages import AskEvents, AskVisits, EventView
from watchclock_shared.messages.question import Page
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Dated, Paged, Ranged
from watchclock_web.core.context import ask

api = Api()


class EventsQuery(Dated):
    device: str | None = None
    kind: str | None = None


class VisitsQuery(Paged, Ranged):
    person: str | None = Field(None, max_length=200, description="His id, or any name that he has had.")
    checkpoint: str | None = None


@api.endpoint("GET", "/events", "viewer")
def events(query: EventsQuery) -> Page[EventView]:
    """Events and job pings, newest first. Heartbeats are not kept."""
    return ask(AskEvents(**query.as_asked()), seconds=SEARCH_SECONDS)


@api.endpoint("GET", "/visits", "viewer")
def visits(query: VisitsQuery) -> Page[VisitView]:
    """Visits by when they happened, oldest first. One checkpoint's include those that covered it."""
    return ask(AskVisits(**query.as_asked()), seconds=SEARCH_SECONDS)
