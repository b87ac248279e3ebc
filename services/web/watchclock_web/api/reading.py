"""Endpoints that change nothing."""

from typing import Annotated

from flask import Response
from pydantic import BaseModel, BeforeValidator, Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Rule
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, CheckpointView, VisitView
from watchclock_shared.features.devices.messages import AskDevices, DeviceView
from watchclock_shared.features.history.messages import AskEvents, AskStory, AskVisits, EventView
from watchclock_shared.features.watchers.messages import AskWatchers, WatcherView
from watchclock_shared.messages.alerts import Alert, AlertEvent, AskAlerts, AskFeed
from watchclock_shared.messages.question import LONGEST_PAGE, Page
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.vocabulary import Status
from watchclock_web.context import ask, context

from .endpoints import endpoint
from .parameters import SEARCH_SECONDS, TIME, Paged, Ranged, time_given


class Dated(Paged):
    before: str | None = Field(None, description=TIME)


class EventsQuery(Dated):
    device: str | None = None
    kind: str | None = None


class AlertsQuery(Dated):
    status: Annotated[list[Status], BeforeValidator(lambda text: text.split(","))] = Field(
        [], description="Any of these."
    )
    rule: Rule | None = None
    subject: str | None = None
    text: str | None = Field(None, description="Part of the title.", max_length=200)


class VisitsQuery(Paged, Ranged):
    person: str | None = Field(None, max_length=200, description="His id, or any name that he has had.")
    checkpoint: str | None = None


class FeedQuery(BaseModel):
    after: int | None = Field(None, ge=0, lt=2**62, description="The last `sequence` that you have.")
    cursor: int | None = Field(None, ge=0, lt=2**62, description="The `next` of the page before.")
    id: str | None = Field(None, description="The `id` of that entry, so that another ledger's is noticed.")
    limit: int = Field(100, ge=1, le=LONGEST_PAGE)


@endpoint("GET", "/checkpoints", "viewer")
def checkpoints(query: Paged) -> Page[CheckpointView]:
    """Checkpoints and jobs, by id."""
    return ask(AskCheckpoints(**query.model_dump()))


@endpoint("GET", "/devices", "viewer")
def devices(query: Paged) -> Page[DeviceView]:
    """Devices, by id."""
    return ask(AskDevices(**query.model_dump()))


@endpoint("GET", "/watchers", "viewer")
def watchers(query: Paged) -> Page[WatcherView]:
    """Watchers, by id."""
    return ask(AskWatchers(**query.model_dump()))


@endpoint("GET", "/targets", "viewer")
def targets() -> Page[TargetStatus]:
    """How pushes to each target are going. The counts are since the notifier started."""
    if (notifier := context().web.notifier) is None:
        raise Refusal("Watchclock's notifier is not answering", 503)
    return Page(notifier.targets)


@endpoint("GET", "/events", "viewer")
def events(query: EventsQuery) -> Page[EventView]:
    """Events and job pings, newest first. Heartbeats are not kept."""
    filters = query.model_dump()
    filters["before"] = time_given("before", query.before)
    return ask(AskEvents(**filters), seconds=SEARCH_SECONDS)


@endpoint("GET", "/visits", "viewer")
def visits(query: VisitsQuery) -> Page[VisitView]:
    """Visits by when they happened, oldest first. One checkpoint's include those that covered it."""
    filters = query.model_dump()
    filters["start"] = time_given("from", query.start)
    filters["end"] = time_given("to", query.end)
    return ask(AskVisits(**filters), seconds=SEARCH_SECONDS)


@endpoint("GET", "/alerts", "subscriber")
def alerts(query: AlertsQuery) -> Page[Alert]:
    """Alerts, resolved ones too, newest first."""
    filters = query.model_dump()
    filters["before"] = time_given("before", query.before)
    return ask(AskAlerts(**filters), seconds=SEARCH_SECONDS)


@endpoint("GET", "/alerts/<alert>", "subscriber")
def alert(alert: str) -> Alert:
    """One alert."""
    return ask(AskStory(alert)).alert


@endpoint("GET", "/alerts/<alert>/history", "viewer")
def alert_history(alert: str) -> Page[Action]:
    """Who was told of it and when, what failed, and what people did."""
    return Page(ask(AskStory(alert)).actions)


@endpoint("GET", "/feed", "subscriber")
def feed(query: FeedQuery) -> Page[AlertEvent]:
    """The messages of the alert topics, for catching up. 410 if a restore or retention broke your place."""
    if query.cursor is not None:
        return ask(AskFeed(query.cursor, query.limit))
    return ask(AskFeed(query.after, query.limit, query.id))


@endpoint("GET", "/pictures/<name>", "viewer", also=("image/*",))
def picture(name: str) -> Response:
    """A picture that came with an event."""
    found = context().pictures.read(name)
    if found is None:
        raise Refusal("There is no such picture; old ones are deleted", 404)
    response = Response(found.content, mimetype=found.media_type)
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response
