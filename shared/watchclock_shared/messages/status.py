"""What each service says about itself, unasked."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.time.correction import ClockCorrection, Stamp
from watchclock_shared.time.durations import SECOND

from .wire import Instant

FRESH = 15 * SECOND
"""A judgement or a status that is older than this no longer describes the present."""


@dataclass(frozen=True, slots=True)
class ClockQuestion:
    """A step of the computer's clock that only a person can judge.

    At `at` it was moved `by` that much. If it is now right, the times recorded from `since` until then were
    wrong by as much.
    """

    kind: Literal["set_back", "jumped"]
    by: int
    since: Stamp
    at: Stamp


@dataclass(slots=True)
class Beat:
    """The timer's word of how far it has judged, each second and after each commit.

    `head` is the number of the feed's last entry. It tells the notifier that there is more to read, even if
    the message about that entry was lost.
    """

    now: int
    judged_until: int | None
    head: int
    revision: str  # changes whenever a screen might
    problem: str | None = None
    lead: int = 0  # how far `now` is ahead of the computer's clock
    clock_wrong: bool = False  # the computer's clock is known to be wrong
    clock_question: ClockQuestion | None = None
    last_correction: ClockCorrection | None = None  # the ledger's latest re-dating


@dataclass(slots=True)
class IngestStatus:
    replies: dict[int, int]  # counted by HTTP status
    backlog: int
    storing: bool


@dataclass(slots=True)
class TargetStatus:
    id: str
    delivered: int = 0
    failed: int = 0
    backlog: int = 0
    failing_since: Instant | None = None
    error: str | None = None
    delivered_at: Instant | None = None  # the latest push or test to reach its present url, since the start


@dataclass(slots=True)
class NotifierStatus:
    targets: list[TargetStatus] = field(default_factory=list)
    reports: list[TargetStatus] = field(default_factory=list)  # one for each `[[report]]`
    control_rooms: list[TargetStatus] = field(default_factory=list)
    problem: str | None = None  # why pushes are not moving
