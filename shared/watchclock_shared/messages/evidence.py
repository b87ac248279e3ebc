"""Lapses, and all that their verdicts rest on, as the API shows them."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from ..vocabulary import Cause, How, Verdict, VisitProof
from .wire import Instant

From = Annotated[Instant, Field(alias="from")]
To = Annotated[Instant, Field(alias="to")]
OpenTo = Annotated[Instant | None, Field(alias="to")]


@dataclass(frozen=True, slots=True)
class Mute:
    """A time in which a checkpoint raises no alert. A break is a mute that a guard set."""

    checkpoint: str
    start: From
    end: To
    author: str
    reason: str
    is_break: bool
    author_id: str | None = None


@dataclass(frozen=True, slots=True)
class Position:
    """Where a phone said that it was, in degrees, and how sure it was."""

    latitude: float
    longitude: float
    accuracy_metres: int


@dataclass(slots=True)
class Visit:
    """One visit.

    `at` is the time that counts. `via` names the covering checkpoint where it really took place. `until` is
    the end of a visit to a post whose source says when someone leaves.
    """

    at: Instant
    # An alert is stored without its nulls and may hold a visit, so what can be null needs a default.
    device_time: Annotated[Instant | None, Field(default=None)]
    received_at: Instant
    via: str | None = None
    until: Instant | None = None
    how: How = "device"
    by: str | None = None  # his name at the time
    by_id: str | None = None
    sent_by: str | None = None  # whoever else was signed in on the phone when it got through
    photo: str | None = None
    proof: VisitProof | None = None
    time_uncertain: bool = False  # its phone's clocks disagreed, so `at` is the likeliest time
    # These are only for storing it. Clients and subscribers get visits too, and must not learn where he was.
    position: Annotated[Position | None, Field(exclude=True)] = None
    far_metres: Annotated[int | None, Field(exclude=True)] = None


@dataclass(slots=True)
class Stretch:
    """A time that was not watched, and why."""

    start: From
    end: To
    cause: Cause


@dataclass(slots=True)
class Excuse:
    """A supervisor's reason why a lapse should not count against anyone. It is kept even if taken back."""

    author: str
    reason: str
    at: Instant
    author_id: str | None = None
    taken_back_at: Instant | None = None
    taken_back_by: str | None = None
    taken_back_by_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class GuardReason:
    """A guard's own account of a lapse or a round. Unlike an excuse, it changes no verdict.

    The client reads it only once it is released. `withheld_at` is set if a supervisor decided against that.
    """

    number: int
    author: str
    author_id: str | None = None
    reason: str
    at: Instant
    released_at: Instant | None = None
    released_by: str | None = None  # null too for one from 0.2.0, which needed no release
    withheld_at: Instant | None = None
    withheld_by: str | None = None


@dataclass(slots=True)
class Lapse:
    """A gap longer than its threshold, with the evidence for its verdict. `to` is null while it runs.

    `excuses` has all that it was ever given, oldest first, and `excuse` is the first of those that stand.
    `on_duty` names all who were signed on when it fell due, which says nothing of who made a visit.
    """

    id: str
    checkpoint: str
    start: From
    end: OpenTo
    due_at: Instant
    threshold_seconds: int
    verdict: Verdict
    first_verdict: Verdict
    visit_before: Visit | None
    visit_after: Visit | None
    blind: list[Stretch]
    doubtful: list[Stretch]
    mutes: list[Mute]
    longest_watched_seconds: int
    excuse: Excuse | None = None
    excuses: list[Excuse] = field(default_factory=list)
    reasons: list[GuardReason] = field(default_factory=list)
    on_duty: list[str] = field(default_factory=list)
