"""Visits and actions, as History and the report list them."""

from dataclasses import dataclass

from ..vocabulary import How
from .commands import Deed, ReceiptOutcome
from .wire import Instant


@dataclass(frozen=True, slots=True, kw_only=True)
class VisitView:
    """`at` is the time that counts. `via` names the covering checkpoint where it really took place.

    `until` is the end of a visit that has a length, or the present while someone is still there.
    `by` is its maker's name at the time. `sent_by` is whoever else was signed in on the phone that sent it.
    """

    checkpoint: str
    at: Instant
    received_at: Instant
    device_time: Instant | None
    until: Instant | None
    via: str | None
    by: str | None
    by_id: str | None
    how: How
    sent_by: str | None


@dataclass
class Action:
    """Something that a person did, or a push that was made for an alert."""

    at: Instant
    author: str
    author_id: str | None
    by_person: bool  # if not, the author is a target
    kind: Deed | ReceiptOutcome
    duration_seconds: int | None
    what: str  # for a person, the kind and duration in words; for a push, the kind again
    about: str
    text: str | None
    alert: str | None
