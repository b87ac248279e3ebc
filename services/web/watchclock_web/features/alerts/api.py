"""Endpoints for alerts, the feed and the targets that are told.

A 200 to a change means that it is committed.
"""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Rule
from watchclock_shared.features.alerts.messages import (
    Acknowledge,
    AcknowledgeAll,
    Action,
    AddNote,
    Remind,
    SendTestPush,
)
from watchclock_shared.features.history.messages import AskStory
from watchclock_shared.messages.alerts import Alert, AlertEvent, AskAlerts, AskFeed
from watchclock_shared.messages.question import LONGEST_PAGE, Page
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.time.durations import DAY, MINUTE
from watchclock_shared.vocabulary import Status
from watchclock_web.core.access.callers import caller
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.inputs import Input
from watchclock_web.core.api.parameters import (
    DURATION_SCHEMA,
    SEARCH_SECONDS,
    Body,
    Dated,
    OptionalWords,
    Words,
    duration_between,
)
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller
from watchclock_web.core.context import ask, context

api = Api()


class AlertsQuery(Dated):
    status: Annotated[list[Status], BeforeValidator(lambda text: text.split(","))] = Field(
        [], description="Any of these."
    )
    rule: Rule | None = None
    subject: str | None = None
    text: str | None = Field(None, description="Part of the title.", max_length=200)


class FeedQuery(Input):
    after: int | None = Field(None, ge=0, lt=2**62, description="The last `sequence` that you have.")
    cursor: int | None = Field(None, ge=0, lt=2**62, description="The `next` of the page before.")
    id: str | None = Field(None, description="The `id` of that entry, so that another ledger's is noticed.")
    limit: int = Field(100, ge=1, le=LONGEST_PAGE)


@api.endpoint("GET", "/targets", "viewer")
def targets() -> Page[TargetStatus]:
    """How pushes to each target are going. The counts are since the notifier started."""
    if (notifier := context().web.notifier) is None:
        raise Refusal("Watchclock's notifier is not answering", 503)
    return Page(notifier.targets)


@api.endpoint("GET", "/alerts", "subscriber")
def alerts(query: AlertsQuery) -> Page[Alert]:
    """Alerts, resolved ones too, newest first."""
    return ask(AskAlerts(**query.as_asked()), seconds=SEARCH_SECONDS)


@api.endpoint("GET", "/alerts/<alert>", "subscriber")
def alert(alert: str) -> Alert:
    """One alert."""
    return ask(AskStory(alert)).alert


@api.endpoint("GET", "/alerts/<alert>/history", "viewer")
def alert_history(alert: str) -> Page[Action]:
    """Who was told of it and when, what failed, and what people did."""
    return Page(ask(AskStory(alert)).actions)


@api.endpoint("GET", "/feed", "subscriber")
def feed(query: FeedQuery) -> Page[AlertEvent]:
    """The messages of the alert topics, for catching up. 410 if a restore or retention broke your place."""
    if query.cursor is not None:
        return ask(AskFeed(query.cursor, query.limit))
    return ask(AskFeed(query.after, query.limit, query.id))


class AckBody(Body):
    note: OptionalWords = None


class BulkAckBody(AckBody):
    ids: list[str] | None = Field(None, max_length=1000)
    up_to: str | None = Field(None, description="Instead of ids: all that stand, up to this one.")

    @model_validator(mode="after")
    def _ids_or_up_to(self) -> Self:
        if (self.ids is None) == (self.up_to is None):
            raise ValueError('give either "ids" or "up_to"')
        return self


class NoteBody(Body):
    note: Words


class ReminderBody(Body):
    every: Annotated[int, duration_between(MINUTE, 30 * DAY), DURATION_SCHEMA]


@api.endpoint("POST", "/alerts/<alert>/ack", "guard")
def acknowledge(alert: str, body: AckBody) -> Confirmed:
    """Acknowledge an alert."""
    return confirm(Acknowledge([alert], body.note or None, **signed_by_caller(urgent=True)))


@api.endpoint("POST", "/alerts/ack", "guard")
def acknowledge_many(body: BulkAckBody) -> Confirmed:
    """Acknowledge several alerts."""
    if body.up_to is not None:
        return confirm(AcknowledgeAll(body.up_to, body.note or None, **signed_by_caller(urgent=True)))
    return confirm(Acknowledge(body.ids or [], body.note or None, **signed_by_caller(urgent=True)))


@api.endpoint("POST", "/alerts/<alert>/notes", "guard")
def add_note(alert: str, body: NoteBody) -> Confirmed:
    """Add a note to an alert."""
    return confirm(AddNote(alert, body.note, **signed_by_caller()))


@api.endpoint("POST", "/alerts/<alert>/reminder", "guard")
def remind(alert: str, body: ReminderBody) -> Confirmed:
    """Keep pushing this alert until it ends or is next acknowledged. 409 if no target would be told."""
    return confirm(Remind(alert, body.every, **signed_by_caller()))


@api.endpoint("DELETE", "/alerts/<alert>/reminder", "guard")
def stop_reminding(alert: str) -> Confirmed:
    """Stop those reminders."""
    return confirm(Remind(alert, None, **signed_by_caller()))


@api.endpoint("POST", "/targets/<target>/test", "supervisor")
def test_push(target: str) -> Confirmed:
    """Send a test push, and wait for the target's answer. 502 if it fails."""
    result = ask(SendTestPush(target, caller().name), "notifier", seconds=45)
    if result.error:
        raise Refusal(f"The test push failed: {result.error}", 502)
    return Confirmed()
